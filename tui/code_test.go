package tui

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"pablo/core/git"
	"pablo/core/query"
	"pablo/core/task"
	"pablo/tui/diff"
	"pablo/tui/keymap"
	"pablo/tui/sample"
)

const listPatch = `diff --git a/go.sum b/go.sum
index 1..2 100644
@@ -1 +1 @@
-example.com/paging v1.0.0
+example.com/paging v1.1.0
diff --git a/orders/list.go b/orders/list.go
index 1..2 100644
@@ -56,2 +56,3 @@ package orders
 func List(db *sql.DB, page int) ([]Order, error) {
-	rows, err := db.Query(all)
+	const size = 50
+	rows, err := db.Query(paged, size, page*size)
@@ -90 +91,2 @@ func Count() int {
 	total := 0
+	// Paging needs the total.
diff --git a/logo.png b/logo.png
index 1..2 100644
Binary files a/logo.png and b/logo.png differ`

func inDiff(t *testing.T, prepare func(*fake), play func(*cockpit)) {
	t.Helper()
	scene(t, func(f *fake) {
		f.Patch, f.Written.Threads = listPatch, f.Written.Threads[:1]
		if prepare != nil {
			prepare(f)
		}
	}, func(c *cockpit) {
		c.choose(sample.Criticised)
		c.press("=")
		c.pass(time.Millisecond)
		play(c)
	})
}

func (c *cockpit) cursorOn(text string) {
	c.t.Helper()
	for line := range strings.Lines(c.screen()) {
		if _, row, selected := strings.Cut(line, "▌"); selected && strings.Contains(row, text) {
			return
		}
	}
	c.t.Fatalf("the cursor is not on %q in\n%s", text, c.screen())
}

func TestADiffIsReadByFileHunkAndThread(t *testing.T) {
	inDiff(t, nil, func(c *cockpit) {
		c.sees("go.sum  +1 -1 · lock file", "logo.png  binary", "58 +     rows", "An offset skips rows")
		c.lacks("v1.1.0")
		for _, step := range [][2]string{
			{"tab", "orders/list.go"}, {"}", "db.Query(all)"}, {"}", "Paging needs"}, {"{", "db.Query(all)"}, {"n", "An offset"}, {"k", "page*size"},
			{"F logo enter", "logo.png"}, {"g enter j j", "v1.1.0"},
		} {
			c.press(step[0])
			c.cursorOn(step[1])
		}
		c.resize(140, 30)
		c.point(tea.MouseButtonLeft, "logo.png")
		c.cursorOn("logo.png")
		c.did("Diff 7")
	})
}

func TestTheStartOfADiffIsReadBeforeTheRestHasCome(t *testing.T) {
	var release func()
	inDiff(t, func(f *fake) { release = f.hang("Diff") }, func(c *cockpit) {
		c.press("} }")
		c.cursorOn("Paging needs")
		c.lacks("logo.png")
		c.lacks("An offset skips rows")
		release()
		c.pass(time.Millisecond)
		c.cursorOn("Paging needs")
		c.sees("logo.png", "An offset skips rows")
	})
}

func TestASearchUnfoldsAndGoesRound(t *testing.T) {
	inDiff(t, nil, func(c *cockpit) {
		c.press("tab / paging")
		c.cursorOn("Paging needs")
		c.sees("3 of 3")
		c.press("enter n")
		c.cursorOn("v1.0.0")
		c.press("N")
		c.cursorOn("Paging needs")
		c.press("/ nowhere")
		c.sees("not found")
		c.press("esc")
		c.cursorOn("Paging needs")
	})
}

func TestTheCursorKeepsItsLineInAnotherRange(t *testing.T) {
	inDiff(t, nil, func(c *cockpit) {
		c.press("} }")
		c.change(func() { _, c.Patch, _ = strings.Cut(listPatch, "v1.1.0\n") })
		c.press("=")
		c.pass(time.Millisecond)
		c.lacks("go.sum")
		c.cursorOn("Paging needs")
		c.change(func() { c.Patch = "" })
		c.press("=")
		c.pass(time.Millisecond)
		c.sees("Nothing has changed since the review")
		c.press("j } enter C / a enter n")
		c.did("Diff 7", "Diff 7 not pushed", "Diff 7 since the review")
	})
}

func TestALineTakesACommentOrGoesToAnAgent(t *testing.T) {
	inDiff(t, nil, func(c *cockpit) {
		c.press("}")
		c.press("j C Why esc j C")
		c.lacks("Why")
		c.press("esc k C ? enter")
		if got := c.Drafts[0]; got.Text != "Why?" || got.Path != "orders/list.go" || got.Line != 57 || got.Commit != c.Task(sample.Criticised).PR.Head {
			c.t.Fatalf("the draft is %+v", got)
		}
		c.press("i Explain enter")
		c.press("f Rename enter")
		for _, name := range []string{"Tell", "LaunchWorkflow"} {
			if calls := fmt.Sprint(c.made(name)); !strings.Contains(calls, "`orders/list.go:57`") || !strings.Contains(calls, "const size = 50") {
				c.t.Fatalf("%s got %s", name, calls)
			}
		}
	})
}

func TestARemovedLineTakesACommentInTheWholeChange(t *testing.T) {
	inDiff(t, nil, func(c *cockpit) {
		c.press("} C")
		c.sees("orders/list.go:57 (removed)")
		c.press("Needed enter")
		if got := c.Drafts[0]; got.Line != 57 || !got.OnBase {
			c.t.Fatalf("the draft is %+v", got)
		}
		c.press("=")
		c.pass(time.Millisecond)
		c.press("g } C")
		c.sees("only in the whole change")
	})
}

func TestAPushNeverChangesTheDiffUnderAReviewer(t *testing.T) {
	inDiff(t, func(f *fake) {
		t := f.Task(sample.Criticised)
		t.State, t.Owned, t.PR.Theirs, t.Reviewing = task.InReview, false, true, task.Reviewing{Head: t.PR.Head, Seen: "0123456"}
	}, func(c *cockpit) {
		looked := "LookAt 7 " + c.Task(sample.Criticised).PR.Head.Short()
		c.elsewhere(func() {
			t := c.Task(sample.Criticised)
			c.Patch, t.PR.Head, t.Reviewing.Head = "", "abcdef0", "abcdef0"
		})
		c.pass(time.Second)
		c.sees("const size = 50", "pushed since", "go on to the push")
		c.did("Diff 7", looked)
	})
}

func TestNothingOfADiffIsKeptOnceItIsLeft(t *testing.T) {
	inDiff(t, nil, func(c *cockpit) {
		if c.press("esc esc"); c.model.pane.code != nil {
			c.t.Fatalf("the page is kept in\n%s", c.screen())
		}
	})
}

func TestTheUsersOwnKeyWinsInADiffToo(t *testing.T) {
	inDiff(t, func(f *fake) { f.preferences.Keys = map[string][]string{"help": {"}"}, "next-hunk": {"p"}} }, func(c *cockpit) {
		c.press("p")
		c.cursorOn("db.Query(all)")
		c.press("}")
		c.sees("Keys")
		c.press("esc esc p")
		c.same(c.made("Park"), "Park 7")
	})
}

// longPatch has 20,000 lines in so many files.
func longPatch(files int) string {
	var patch strings.Builder
	for file := range files {
		fmt.Fprintf(&patch, "diff --git a/pkg%d/file.go b/pkg%[1]d/file.go\nindex 1..2 100644\n", file)
		for hunk := range 20000 / files / 10 {
			fmt.Fprintf(&patch, "@@ -%d,6 +%[1]d,6 @@ func Total%d(orders []Order) int {\n", 10*hunk+5, hunk)
			for _, sign := range "  ---+++ " {
				fmt.Fprintf(&patch, "%c\t\tif sum, err := price(order, %q, %d); err != nil { // in cents\n", sign, sign, hunk)
			}
		}
	}
	return patch.String()
}

// openLongDiff does all that the cockpit does between git's answer and the frame.
func openLongDiff(m *model, patch string) {
	m.pane.code = nil
	m.loadCode(m.target())
	m.pane.code.take(query.Change{}, diff.Prepare(git.ParsePatch(patch), nil))
	m.draw()
}

func longDiffCockpit(ctx context.Context) *model {
	still := NewPreview(ctx, sample.Morning(), colourful)
	still.Frame(200, 50)
	still.model.openCode(still.model.target())
	return still.model
}

func BenchmarkDiffOpens(b *testing.B) {
	for _, files := range []int{1, 200} {
		b.Run(fmt.Sprint(files, " files"), func(b *testing.B) {
			m, patch := longDiffCockpit(b.Context()), longPatch(files)
			for b.Loop() {
				openLongDiff(m, patch)
			}
		})
	}
}

// BenchmarkDiffKey is a key and its frame, at 200×50 in 20,000 lines.
func BenchmarkDiffKey(b *testing.B) {
	for _, keys := range []string{"j", "J", "}", "G g", "enter", "/ p r i c e esc"} {
		b.Run(keys, func(b *testing.B) {
			m, names := longDiffCockpit(b.Context()), strings.Fields(keys)
			openLongDiff(m, longPatch(200))
			for i := 0; b.Loop(); i++ {
				if m.pane.code.blocks.Selected > 19000 {
					m.pane.code.jump(0)
				}
				key, _ := keymap.Parse(names[i%len(names)])
				m.Update(key)
			}
		})
	}
}

func TestAPastedTabFindsTheSpacesThatStandForIt(t *testing.T) {
	inDiff(t, nil, func(c *cockpit) {
		c.press("/")
		c.paste("\tconst size")
		c.press("enter")
		c.cursorOn("const size")
	})
}

func TestALongPathKeepsItsFilesName(t *testing.T) {
	long := strings.Repeat("folder/", 20) + "list.go"
	inDiff(t, func(f *fake) {
		f.Patch, f.Written.Threads[0].Path = strings.ReplaceAll(listPatch, "orders/list.go", long), long
	}, func(c *cockpit) {
		for _, step := range [][2]string{
			{"", "/list.go  +3 -1 "}, {"F", "/list.go  +3 -1 1 thread"}, {"esc n V", "• list.go:58 An offset"}, {"esc k f", "Change list.go:58"}, {"esc esc f", "/list.go:58 · reviewer-a"},
		} {
			c.press(step[0])
			c.sees(step[1])
		}
	})
}
