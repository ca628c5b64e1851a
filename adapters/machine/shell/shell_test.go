package shell_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"pablo/adapters/machine/shell"
	"pablo/core/machine"
)

func TestAShellReadsQuotedWordsBack(t *testing.T) {
	t.Parallel()
	word := rapid.StringOfN(rapid.RuneFrom([]rune("a=~'\"\\!$`*?[]{}()#;&|<> \t-%é在")), 0, 8, -1)
	rapid.Check(t, func(t *rapid.T) {
		words := rapid.SliceOfN(word, 1, 4).Draw(t, "words")
		out, err := exec.Command("sh", "-c", `printf '%s\0' `+shell.Quote(words...)).Output()
		if got := strings.Split(strings.TrimSuffix(string(out), "\x00"), "\x00"); err != nil || !slices.Equal(got, words) {
			t.Fatalf("read back %q (%v)", got, err)
		}
	})
}

func TestLineRunsInTheFolder(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "it's $HOME & more!")
	if err := os.Mkdir(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	if out, err := exec.Command("sh", "-c", shell.Shell{}.Line(dir, []string{"touch", "a file"})).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	if _, err := os.Stat(filepath.Join(dir, "a file")); err != nil {
		t.Fatal(err)
	}
	if got := (shell.Shell{}).Line("/code/app", []string{"opencode", "--session", "ses_1"}); got != "cd /code/app && opencode --session ses_1" {
		t.Errorf("plain words were quoted: %s", got)
	}
}

func TestAFailedScriptKeepsItsOutputOutOfTheError(t *testing.T) {
	t.Parallel()
	var output strings.Builder
	err := shell.Shell{}.Run(t.Context(), machine.Script{Text: `echo "$A"; echo hush >&2; exit 3`, Dir: t.TempDir(), Env: []string{"A=one"}, Output: &output})
	if err == nil || err.Error() != "it exited with status 3" {
		t.Errorf("error: %v", err)
	}
	if output.String() != "one\nhush\n" {
		t.Errorf("output: %q", output.String())
	}
}
