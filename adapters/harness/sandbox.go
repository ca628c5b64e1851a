package harness

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pablo/adapters/machine/confine"
	"pablo/adapters/machine/proc"
	"pablo/core/agent"
	"pablo/core/sandbox"
	"pablo/core/text"
)

// Ask runs a harness's program in the agent's folder for something other than a turn, such as its version.
// It is confined like the agent, since what is in that folder can choose the program.
func Ask(ctx context.Context, request agent.Request, needs sandbox.Needs, command proc.Command) error {
	command.Dir = request.Dir
	return Program{Name: command.Name, Needs: needs}.confined(ctx, request, func(agent.Event) {}, command)
}

// confined runs an agent's process in the request's sandbox.
func (p Program) confined(ctx context.Context, request agent.Request, emit func(agent.Event), command proc.Command) error {
	if !request.Sandbox.Enabled {
		return command.Run(ctx)
	}
	err := p.inside(ctx, request, emit, command)
	if !errors.Is(err, confine.ErrCannotStart) || request.Profile.HasShell() {
		return err
	}
	emit(agent.Logged{Line: "The sandbox cannot start, so this agent, which has no shell, runs without it. `pablo doctor` has the cure."})
	if prompt, sent := command.Stdin.(*strings.Reader); sent {
		_, _ = prompt.Seek(0, io.SeekStart)
	}
	return command.Run(ctx)
}

func (p Program) inside(ctx context.Context, request agent.Request, emit func(agent.Event), command proc.Command) error {
	policy := request.Sandbox
	policy.Worktree, policy.Evidence, policy.Harness = request.Dir, request.EvidenceDir, p.Needs
	if path, err := proc.Find(p.Name); err == nil && filepath.IsAbs(path) {
		policy.Harness.Programs = append(slices.Clone(p.Needs.Programs), path)
	}
	policy.Harness.Variables = slices.Concat(p.Needs.Variables, p.Keep)
	box, err := confine.Open(ctx, policy)
	if err != nil {
		return err
	}
	defer box.Close()
	defer watchLogins(p.Needs.Logins, emit)()
	if p.OwnSandbox != nil {
		command.Args = p.OwnSandbox(box.Layout())
		if !confine.Nests() {
			return box.RunBeside(ctx, command)
		}
	}
	return box.Explain(box.Run(ctx, command))
}

// watchLogins returns a function that puts a login file back if it has gained a way to run something outside.
// The file has to be writable, since a harness that cannot save a renewed login loses it.
func watchLogins(files []string, emit func(agent.Event)) (check func()) {
	before := map[string][]byte{}
	for _, file := range files {
		if content, err := os.ReadFile(file); err == nil {
			before[file] = content
		}
	}
	return func() {
		for file, was := range before {
			if now, err := os.ReadFile(file); err == nil && sandbox.GainsCommand(was, now) && os.WriteFile(file, was, 0o600) == nil {
				emit(agent.Logged{Line: "The run added a command to " + file + ", so that file was put back."})
			}
		}
	}
}

// Folder is a harness's own folder: the one that a variable names, or else one in the home.
func Folder(variable string, inHome ...string) string {
	if folder := os.Getenv(variable); filepath.IsAbs(folder) {
		return folder
	}
	return filepath.Join(append([]string{os.Getenv("HOME")}, inHome...)...)
}

// In joins each of the names, which spaces separate, to a folder.
func In(folder, names string) (paths []string) {
	for name := range strings.FieldsSeq(names) {
		paths = append(paths, filepath.Join(folder, name))
	}
	return paths
}

// ProviderKeys name the logins of model providers, for a harness that can use any of them.
func ProviderKeys() []string {
	return strings.Fields(`ANTHROPIC_* CLAUDE_CODE_OAUTH_TOKEN OPENAI_* AZURE_OPENAI_* GEMINI_* GOOGLE_API_KEY GOOGLE_GENERATIVE_AI_* OPENROUTER_* OPENCODE_*
		AI_GATEWAY_* AWS_BEARER_TOKEN_BEDROCK CEREBRAS_* COHERE_* DEEPINFRA_* DEEPSEEK_* DASHSCOPE_* FIREWORKS_* GROQ_* KIMI_* MINIMAX_* MISTRAL_*
		MOONSHOT_* OLLAMA_* PERPLEXITY_* TOGETHER_* XAI_* ZAI_* ZHIPU_*`)
}

// WithProvider adds the logins that a harness's choice of model and its settings call for: the variables that
// they name, and a cloud's login where that cloud serves the model.
func WithProvider(needs sandbox.Needs, model string, settings ...string) sandbox.Needs {
	said := model + "\n" + strings.Join(settings, "\n")
	if provider, _, named := strings.Cut(model, "/"); named {
		needs.Variables = append(needs.Variables, keyOf(provider))
	}
	words := strings.FieldsFunc(said, func(r rune) bool { return r != '_' && (r < 'A' || r > 'Z') && (r < '0' || r > '9') })
	for _, word := range words {
		if _, set := os.LookupEnv(word); set {
			needs.Variables = append(needs.Variables, word)
		}
	}
	home := os.Getenv("HOME")
	if text.HasAny(said, "amazon-bedrock", "CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_MANTLE", "CLAUDE_CODE_USE_ANTHROPIC_AWS") {
		needs.Variables = append(needs.Variables, "AWS_*")
		needs.Settings = append(needs.Settings, filepath.Join(home, ".aws"), os.Getenv("AWS_SHARED_CREDENTIALS_FILE"), os.Getenv("AWS_CONFIG_FILE"))
	}
	if text.HasAny(said, "google-vertex", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD") {
		needs.Variables = append(needs.Variables, "GOOGLE_*")
		needs.Settings = append(needs.Settings, filepath.Join(home, ".config/gcloud/application_default_credentials.json"), os.Getenv("GOOGLE_APPLICATION_CREDENTIALS"))
	}
	return needs
}

// keyOf is the variable that holds a provider's key.
func keyOf(provider string) string {
	switch provider {
	case "huggingface":
		return "HF_TOKEN"
	case "github-copilot":
		return "COPILOT_GITHUB_TOKEN"
	case "cloudflare-workers-ai", "cloudflare-ai-gateway":
		return "CLOUDFLARE_API_KEY"
	}
	return strings.ToUpper(strings.ReplaceAll(provider, "-", "_")) + "_API_KEY"
}

// Contents joins those of the files that can be read.
func Contents(files ...string) string {
	var all []byte
	for _, file := range files {
		content, _ := os.ReadFile(file)
		all = append(append(all, content...), '\n')
	}
	return string(all)
}

// Dir is the folder of the script, which the harness has to be able to read.
func (g Guard) Dir() string { return filepath.Dir(g.File) }
