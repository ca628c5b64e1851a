package codex

import (
	"fmt"
	"path/filepath"

	"github.com/BurntSushi/toml"

	"pablo/adapters/harness"
	"pablo/adapters/machine/confine"
	"pablo/core/agent"
	"pablo/core/sandbox"
)

func needs(own ownSessions) sandbox.Needs {
	// A variable that only an MCP server names is no login of Codex's.
	var config struct {
		Provider  string         `toml:"model_provider"`
		Providers map[string]any `toml:"model_providers"`
	}
	_, _ = toml.DecodeFile(filepath.Join(home(), "config.toml"), &config) // configuration reports a broken file
	return harness.WithProvider(sandbox.Needs{
		Homes:     []string{home()},
		Settings:  harness.In(home(), "config.toml AGENTS.md"),
		Logins:    []string{filepath.Join(home(), "auth.json")},
		Apart:     map[string]string{sessionsIn(home()): string(own)},
		Variables: []string{"OPENAI_*", "CODEX_*"},
	}, "", fmt.Sprint(config))
}

// within are the flags with which Codex's own sandbox keeps to pablo's. Inside that, it still keeps an analyst's
// shell off the network. Where sandboxes do not nest, it enforces the whole layout.
func within(layout sandbox.Layout, request agent.Request) []string {
	if request.Profile.ReadOnly() && confine.Nests() {
		return nil
	}
	if confine.Nests() {
		return []string{"-c", "default_permissions=" + quote(":danger-full-access")}
	}
	const name = permissionsPrefix + "confined"
	files := table{":minimal": read, ":tmpdir": write}
	for _, rule := range layout {
		switch {
		case rule.From != "", sandbox.Within(home(), rule.Path):
		case rule.Access == sandbox.Write:
			files[rule.Path] = write
		case rule.Access == sandbox.Read:
			files[rule.Path] = read
		case rule.Access == sandbox.Hidden:
			files[rule.Path] = deny
		}
	}
	flags := []string{"-c", "default_permissions=" + quote(name), "-c", "permissions." + name + ".filesystem=" + files.String()}
	if !request.Profile.ReadOnly() {
		flags = append(flags, "-c", "permissions."+name+".network.enabled=true")
	}
	return flags
}
