package config

import (
	"os"
	"path/filepath"
	"testing"

	"pablo/core/expect"
	"pablo/core/task"
	guard "pablo/core/workflow/scope"
)

func TestGlobsMeanWhatTheyDoInGitignoreButWritesStartsAtTheRoot(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		glob, file          string
		protected, writable bool
	}{
		{"*.txt", "rates.txt", true, true},
		{"*.txt", "billing/rates.txt", true, false},
		{"billing/", "api/billing/rates.txt", true, false},
		{"/billing", "billing/rates.txt", true, true},
		{"/billing", "api/billing/rates.txt", false, false},
		{"./*.txt", "billing/rates.txt", false, false},
		{"billing/*", "billing/eu/rates.txt", true, false},
		{"billing/*", "api/billing/rates.txt", false, false},
		{"**/billing", "api/billing/rates.txt", true, false},
		{"{billing,docs}/**", "docs/a.md", true, true},
		{"app/[id]", "app/[id]/page.js", true, true},
		{`my notes/a\,b`, "my notes/a,b", true, true},
		{"bill", "billing/rates.txt", false, false},
	} {
		app := setUp(t, "[projects.app]\npath = '/app'\nprotect = '"+c.glob+"'\nagents.builder.writes = '"+c.glob+"'").project("app")
		change := []guard.Change{{Kind: guard.Modified, Path: c.file}}
		protected := guard.Scope{Writes: []string{"**"}, Protect: app.Workflows.Protect}.Breaches(change) != nil
		writable := guard.Scope{Writes: app.Agents.Profiles[task.Builder].Writes}.Breaches(change) == nil
		if protected != c.protected || writable != c.writable {
			t.Errorf("%s and %s: protected is %v, and writable %v", c.glob, c.file, protected, writable)
		}
	}
}

func TestAGlobThatWouldMatchNothingIsRefusedWithTheCure(t *testing.T) {
	t.Parallel()
	for written, want := range map[string]string{
		".env, .env.local": "write a list", ".env .env.local": "write a list", "a/** b/**": "write a list", "*.{js,ts},*.go": "write a list",
		`billing\**`: "put / between", `billing\rates.txt`: "put / between", "!docs": "list only", ".": `write "**"`, "/": `write "**"`,
		t.TempDir() + "/billing": "from its root", "~/.env": "from its root", "[[:digit:]]*": "write a range",
	} {
		for _, key := range []string{"copy", "protect", "agents.builder.writes"} {
			setUp(t, "[projects.app]\npath = '/app'\n"+key+" = '"+written+"'").refuses("pablo.toml", 3, want)
		}
	}
}

func TestNamesWithASpaceBetweenThemAreToldFromANameWithASpace(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	for _, name := range []string{"billing", "docs", "notes", "Vue.js notes.md"} {
		if err := os.Mkdir(filepath.Join(root, name), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	project := "[projects.app]\npath = '" + root + "'\nprotect = "
	for _, joined := range []string{"billing docs", "rates.txt go.mod", "billing go.mod"} {
		setUp(t, project+"'"+joined+"'").refuses("pablo.toml", 1, "write a list")
	}
	setUp(t, project+"[]\nagents.builder.writes = 'src/*.go docs/*.md'").refuses("pablo.toml", 1, "write a list")
	for _, name := range []string{"my notes", "Vue.js notes.md", "docs/release notes.md", `billing\ docs`} {
		expect.Equal(t, setUp(t, project+"'"+name+"'").project("app").Workflows.Protect.Always, []string{name})
	}
}
