package slash_test

import (
	"maps"
	"testing"

	"pablo/adapters/harness/slash"
	"pablo/core/agent"
	"pablo/core/expect"
	"pablo/core/task"
)

func TestWhereTheFilesBelong(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ xdg, claudeDir, opencode, claude string }{
		{opencode: "/home/dev/.config/opencode", claude: "/home/dev/.claude"},
		{xdg: "relative", opencode: "/home/dev/.config/opencode", claude: "/home/dev/.claude"},
		{xdg: "/settings", claudeDir: "/elsewhere", opencode: "/settings/opencode", claude: "/elsewhere"},
	} {
		env := map[string]string{"HOME": "/home/dev", "XDG_CONFIG_HOME": c.xdg, "CLAUDE_CONFIG_DIR": c.claudeDir}
		got := map[task.Harness]string{}
		for _, file := range commandFiles(func(name string) string { return env[name] }) {
			got[file.Harness] = file.Path
		}
		const rest = "/commands/pablo-commit-and-pr.md"
		if want := (map[task.Harness]string{agent.OpenCode: c.opencode + rest, agent.Claude: c.claude + rest}); !maps.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestAHarnessExpandsOnlyTheArguments(t *testing.T) {
	t.Parallel()
	for _, file := range commandFiles(func(string) string { return "" }) {
		expect.Contains(t, file.Content, slash.Marker+"\n", "$ARGUMENTS", "pablo draft")
		expect.Lacks(t, file.Content, "$1", "!`", "@")
	}
}

func commandFiles(getenv func(string) string) []slash.File {
	return []slash.File{slash.ForOpenCode(getenv), slash.ForClaude(getenv)}
}
