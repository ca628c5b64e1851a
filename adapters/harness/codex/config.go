package codex

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/BurntSushi/toml"

	"pablo/adapters/harness"
	"pablo/adapters/machine/files"
	"pablo/adapters/machine/proc"
	"pablo/core/agent"
)

const (
	shellTool  = "exec_command"
	imageTool  = "view_image"
	gitTimeout = time.Minute
	// systemConfig lies under the user's own.
	systemConfig = "/etc/codex/config.toml"
	// permissionsPrefix starts the names of the profiles that pablo defines.
	permissionsPrefix = "pablo-"
)

var toolNames = harness.ToolNames{Reading: []string{shellTool, imageTool}}

// table maps keys to values that are written in TOML.
type table map[string]string

func (t table) String() string {
	var entries []string
	for _, key := range slices.Sorted(maps.Keys(t)) {
		entries = append(entries, quote(key)+"="+t[key])
	}
	return "{" + strings.Join(entries, ",") + "}"
}

// quote relies on TOML having all of JSON's escapes.
func quote(s string) string { return string(harness.Encode(s)) }

// configuration is the flags that overrule the user's config.toml. They are the same for a session that goes on.
func configuration(ctx context.Context, request agent.Request, system string) ([]string, error) {
	servers, err := withoutServers(systemConfig, filepath.Join(home(), "config.toml"))
	if err != nil {
		return nil, err
	}
	name, access := permissionsPrefix+"reader", readerFiles()
	if !request.Profile.ReadOnly() {
		name, access = permissionsPrefix+"writer", writerFiles(ctx, request.Dir)
	}
	tools := toolNames.For(request.Profile)
	settings := table{
		"default_permissions": quote(name), "permissions." + name + ".filesystem": access.String(), "approval_policy": quote("never"),
		"developer_instructions": quote(system),
		// Codex loads the servers and hooks of a checkout that the user has once trusted, whatever branch it is on.
		"projects": distrust(request.Dir).String(),
		// All of these act outside the sandbox.
		"mcp_servers": servers.String(), "notify": "[]", "web_search": quote("disabled"), "agents.enabled": "false",
		"features.shell_tool": strconv.FormatBool(slices.Contains(tools, shellTool)),
		"features.view_image": strconv.FormatBool(slices.Contains(tools, imageTool)),
	}
	for _, feature := range []string{"apps", "browser_use", "computer_use", "goals", "hooks", "image_generation", "memories", "multi_agent_v2", "plugins"} {
		settings["features."+feature] = "false"
	}
	if effort := request.Profile.Effort; effort != "" {
		settings["model_reasoning_effort"] = quote(effort)
	}
	var flags []string
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		flags = append(flags, "-c", key+"="+settings[key])
	}
	return flags, nil
}

// withoutServers has to name each MCP server in the files, since tables are merged and never replaced.
func withoutServers(files ...string) (table, error) {
	servers := table{}
	for _, path := range files {
		var config struct {
			Servers map[string]toml.Primitive `toml:"mcp_servers"`
		}
		if _, err := toml.DecodeFile(path, &config); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("cannot tell which MCP servers to switch off, so correct %s: %w", path, err)
		}
		for name := range config.Servers {
			servers[name] = "{enabled=false}"
		}
	}
	return servers, nil
}

func distrust(dir string) table {
	const untrusted = `{trust_level="untrusted"}`
	projects := table{dir: untrusted}
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		projects[resolved] = untrusted
	}
	return projects
}

const (
	read  = `"read"`
	write = `"write"`
	deny  = `"deny"`
)

func readerFiles() table {
	secrets := table{}
	for _, name := range harness.SecretNames() {
		secrets["**/"+name] = deny
	}
	return table{":root": read, ":workspace_roots": secrets.String(), "glob_scan_max_depth": "8"}
}

// writerFiles is for when pablo's sandbox is off. It lets git commit, which in a linked worktree writes outside the folder.
// What git would later run outside the sandbox stays as it is.
func writerFiles(ctx context.Context, dir string) table {
	access := table{":root": read, ":workspace_roots": write, ":tmpdir": write}
	out, err := proc.Command{
		Name: "git", Args: []string{"rev-parse", "--path-format=absolute", "--git-dir", "--git-common-dir"},
		Dir: dir, Unset: harness.GitLocation(), Timeout: gitTimeout,
	}.Output(ctx)
	own, common, found := strings.Cut(strings.TrimSuffix(string(out), "\n"), "\n")
	if err != nil || !found {
		return access
	}
	access[own], access[common] = write, write
	kept := harness.In(common, "config hooks")
	if own != common { // a scratch worktree is on no branch, so it needs no ref
		kept = slices.Concat(kept, harness.In(common, "HEAD index refs packed-refs reftable logs info worktrees modules config.worktree"),
			harness.In(own, "commondir gitdir config.worktree"), harness.In(dir, ".git"))
	}
	for _, path := range kept {
		if files.Exists(path) || filepath.Base(path) == "config.worktree" { // Codex puts an empty file in the place of a missing one
			access[path] = read
		}
	}
	return access
}
