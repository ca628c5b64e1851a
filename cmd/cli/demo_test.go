package cli

import (
	"bufio"
	"context"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// runDemo runs `pablo demo` for a user whose git can commit nothing and whose pablo.toml is broken.
// It fails the test if anything is left behind.
func runDemo(ctx context.Context, t *testing.T, eachLine func(string), args ...string) {
	t.Helper()
	home, temp := t.TempDir(), t.TempDir()
	own := map[string]string{
		"pablo.toml": "not = [toml",
		".gitconfig": "[commit]\ngpgsign = true\n[gpg]\nprogram = false\n[core]\nhooksPath = " + home + "\n[user]\nuseConfigOnly = true\n",
		"pre-commit": "#!/bin/sh\nexit 1\n",
	}
	for name, content := range own {
		if err := os.WriteFile(filepath.Join(home, name), []byte(content), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	for name, value := range map[string]string{
		"HOME": home, "PABLO_HOME": home, "TMPDIR": temp, "PABLO_AGENT": "ci-analyst",
		"GIT_CONFIG_GLOBAL": filepath.Join(home, ".gitconfig"), "GIT_DIR": home, "GIT_AUTHOR_NAME": "",
	} {
		t.Setenv(name, value)
	}
	read, write, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer read.Close()
	root := newRoot(newApp(streams{in: os.Stdin, out: write, err: write}, os.Getenv))
	root.SetArgs(append([]string{"demo"}, args...))
	go func() {
		defer write.Close()
		if err := root.ExecuteContext(ctx); (err != nil) != (ctx.Err() != nil) {
			t.Errorf("it ended with %v, and its context with %v", err, ctx.Err())
		}
	}()
	for lines := bufio.NewScanner(read); lines.Scan(); {
		eachLine(lines.Text())
	}
	for dir, want := range map[string]int{home: len(own), temp: 0} {
		if entries, err := os.ReadDir(dir); err != nil || len(entries) != want {
			t.Errorf("%s holds %v: %v", dir, entries, err)
		}
	}
}

func TestTheDemoTellsAWholeLifeWhateverTheUsersSettings(t *testing.T) {
	var told strings.Builder
	runDemo(t.Context(), t, func(line string) { told.WriteString(line + "\n") }, "--once")
	life := []string{
		"simulated", "in-progress", "draft", "ci-red +check `unit` failed", "two attempts instead of three", "waiting-review",
		"reviewer-a +asks for changes", "request-changes", "needs-testing +reviewer-a approved", "testing-failed", "closed", "removed the worktree",
	}
	if !regexp.MustCompile("(?s)" + strings.Join(life, ".*")).MatchString(told.String()) {
		t.Errorf("these are not all there in order: %q\n%s", life, &told)
	}
}

func TestAnInterruptedDemoLeavesNothing(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	runDemo(ctx, t, func(line string) {
		if strings.Contains(line, "ci-red") {
			interrupt()
		}
	})
	if ctx.Err() == nil {
		t.Error("with no terminal, it did not play as text")
	}
}
