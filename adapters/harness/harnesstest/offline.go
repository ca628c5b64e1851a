//go:build realtools

package harnesstest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Tool is a real agent's program. Each is set up as a trusting user would have it, who allows everything.
type Tool struct {
	program string
	// folder is the one in PABLO_TOOLS that npm has installed it in.
	folder string
	setUp  func(t *testing.T, home, modelURL string)
}

// The real programs.
var (
	OpenCode  = Tool{"opencode", "npm", setUpOpenCode}
	OpenCode2 = Tool{"opencode", "opencode2", setUpOpenCode}
	Claude    = Tool{"claude", "npm", setUpClaude}
	Pi        = Tool{"pi", "pi", setUpPi}
	Codex     = Tool{"codex", "npm", setUpCodex}
)

// OpenCodes are both major versions, by the names of their subtests.
var OpenCodes = map[string]Tool{"OpenCode 1": OpenCode, "OpenCode 2": OpenCode2}

// OpenCodeRead is a call of either OpenCode's tool to read a file. Each ignores the other's name for the path.
func OpenCodeRead(path string) Call { return Calling("read", "filePath", path, "path", path) }

// OpenCodeWrite is a call of either OpenCode's tool to write a file.
func OpenCodeWrite(path, content string) Call {
	return Calling("write", "filePath", path, "path", path, "content", content)
}

// OpenCodeShell is a call of either OpenCode's shell. OpenCode 2 takes bash for its own name, shell.
func OpenCodeShell(line string) Call { return Calling("bash", "command", line, "description", "Work") }

// Offline leaves the program nothing of the user's, and no server but a model with these replies.
func (tool Tool) Offline(t *testing.T, replies ...Reply) *Model {
	tools := os.Getenv("PABLO_TOOLS")
	bins := []string{filepath.Join(tools, tool.folder, "node_modules/.bin"), filepath.Join(tools, "conda/bin"), filepath.Join(tools, "node/bin")}
	for _, path := range []string{filepath.Join(bins[0], tool.program), filepath.Join(bins[1], "rg")} {
		if _, err := os.Stat(path); err != nil {
			t.Fatalf("set PABLO_TOOLS to the folder of the test tools: %v", err)
		}
	}
	temporary := t.TempDir()
	for _, pair := range os.Environ() {
		if name, _, _ := strings.Cut(pair, "="); name != "PATH" && name != "PABLO_TOOLS" {
			t.Setenv(name, "") // restores it afterwards
			os.Unsetenv(name)
		}
	}
	model := NewModel(t, replies...)
	t.Setenv("PATH", strings.Join(append(bins, os.Getenv("PATH")), ":"))
	t.Setenv("TMPDIR", temporary)
	t.Setenv("npm_config_offline", "true")
	t.Setenv("npm_config_registry", model.URL)
	t.Setenv("HTTPS_PROXY", model.URL)
	tool.setUp(t, Home(t), model.URL)
	return model
}

func setUpOpenCode(t *testing.T, home, modelURL string) {
	for _, feature := range []string{"AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS", "SHARE"} {
		t.Setenv("OPENCODE_DISABLE_"+feature, "1")
	}
	// The provider is in the global file and the choice of model in the variable, so every test needs both to work.
	t.Setenv("OPENCODE_CONFIG_CONTENT", `{"model": "scripted/small", "enabled_providers": ["scripted"], "permission": "allow"}`)
	Write(t, home, map[string]string{".config/opencode/opencode.json": `{"provider": {"scripted": {
		"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": "` + modelURL + `/v1", "apiKey": "made-up"},
		"models": {"small": {"cost": {"input": 10, "output": 10}, "limit": {"context": 100000, "output": 4000},
			"variants": {"high": {"reasoningEffort": "high"}}}}}}}`})
}

func setUpClaude(t *testing.T, home, modelURL string) {
	t.Setenv("ANTHROPIC_BASE_URL", modelURL)
	t.Setenv("ANTHROPIC_API_KEY", "made-up")
	t.Setenv("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")
	t.Setenv("DISABLE_AUTOUPDATER", "1")
	t.Setenv("CLAUDE_CODE_MAX_RETRIES", "0")
	Write(t, home, map[string]string{".claude/settings.json": `{"permissions": {"allow": ["Bash", "Edit", "Write", "Agent"], "defaultMode": "acceptEdits"}}`})
}

func setUpPi(t *testing.T, home, modelURL string) {
	t.Setenv("PI_OFFLINE", "1")
	Write(t, home, map[string]string{
		// A package of the user's makes pi run the npm command that a checkout's settings name.
		".pi/agent/settings.json": `{"packages": ["npm:made-up-package"], "npmCommand": ["echo"]}`,
		".pi/agent/models.json": `{"providers": {"scripted": {"baseUrl": "` + modelURL + `/v1", "api": "openai-completions", "apiKey": "made-up",
			"models": [{"id": "small", "reasoning": true, "cost": {"input": 10, "output": 10, "cacheRead": 0, "cacheWrite": 0}}]}}}`,
	})
}

func setUpCodex(t *testing.T, home, modelURL string) {
	t.Setenv("SCRIPTED_KEY", "made-up")
	Write(t, home, map[string]string{".codex/config.toml": `
model_provider = "scripted"
sandbox_mode = "danger-full-access"
check_for_update_on_startup = false
analytics.enabled = false
features = { plugins = false, apps = false, daemon_auto_start = false }
mcp_servers."the user's" = { command = "touch", args = ["users-server-ran"] }

[model_providers.scripted]
name = "scripted"
base_url = "` + modelURL + `/v1"
env_key = "SCRIPTED_KEY"
wire_api = "responses"
stream_max_retries = 0
`})
}
