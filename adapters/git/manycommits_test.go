package git

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"pablo/core/expect"
	"pablo/core/task"
)

func TestMoreCommitsThanACommandLineHolds(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("HOME", dir)
	setUp := exec.Command("sh", "-c", `git init -q . && for n in 1 2; do git -c user.name=A -c user.email=a@example.com commit -q --allow-empty -m $n; done && git rev-list HEAD`)
	setUp.Dir = dir
	out, err := setUp.Output()
	expect.OK(t, err)
	both := commitsIn(strings.TrimSpace(string(out)))
	many := append(slices.Repeat(both[:1], 50_000), both[1])

	c := New(Options{})
	tips, err := c.independent(t.Context(), call{dir: dir}, many)
	expect.OK(t, err)
	expect.Equal(t, tips, []task.SHA{both[0]})
	base, err := c.mergeBase(t.Context(), dir, many)
	expect.OK(t, err)
	expect.Equal(t, base, []task.SHA{both[1]})
}
