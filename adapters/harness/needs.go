package harness

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"pablo/core/lists"
	"pablo/core/sandbox"
	"pablo/core/text"
)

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

// FoldersWith lists the folders in parent that have a file whose name fits the pattern.
func FoldersWith(parent, pattern string) []string {
	found, _ := fs.Glob(os.DirFS(parent), "*/"+pattern) // a bad pattern finds none
	return lists.Map(found, func(file string) string { return filepath.Join(parent, filepath.Dir(file)) })
}
