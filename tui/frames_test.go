package tui

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/lipgloss"
	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"pablo/core/lookup"
	"pablo/core/query"
	"pablo/core/task"
	"pablo/themes"
	"pablo/tui/sample"
)

var update = flag.Bool("update", false, "rewrite the golden frames and the keys in docs/cockpit.md")

func golden(t *testing.T, file, got string) {
	t.Helper()
	if *update {
		if err := os.WriteFile(file, []byte(got), 0o644); err != nil {
			t.Error(err)
		}
	}
	want, err := os.ReadFile(file)
	if diff := cmp.Diff(strings.Split(string(want), "\n"), strings.Split(got, "\n")); err != nil || diff != "" {
		t.Errorf("%s differs, and `go test ./tui -update` rewrites it: %v\n%s", file, err, diff)
	}
}

func TestGoldenFrames(t *testing.T) {
	t.Parallel()
	wideTitles := func(f *fake) {
		f.Task(sample.Analysed).Title = "在庫の同期が夜中に止まり、翌朝まで誰も気づかない問題を直す"
		f.Task(sample.Drafted).Title = "Ship it 🚀 👍🏽 ⚠️ 👨‍👩‍👧 today"
	}
	for _, frame := range []struct {
		name          string
		width, height int
		keys          string
		prepare       func(*fake)
	}{
		{"board-narrow", 40, 10, "", nil},
		{"board-stacked", 80, 24, "j j", nil},
		{"board-beside", 150, 32, "j j", asking},
		{"board-wide-titles", 80, 16, "", wideTitles},
		{"board-plain", 80, 24, "", func(f *fake) { f.preferences.Theme = "plain" }},
		{"board-empty", 80, 16, "", func(f *fake) { f.Tasks, f.AllRuns = nil, nil }},
		{"report-narrow", 40, 10, "j j enter", nil},
		{"checks", 80, 20, "j j enter l", nil},
		{"reviews", 80, 20, "G k enter l l", nil},
		{"issue", 80, 20, "j j enter l l l", nil},
		{"diff", 80, 20, "j j enter h h", nil},
		{"history", 80, 20, "j j enter h", nil},
		{"inbox", 80, 20, "tab", nil},
		{"runs", 110, 24, "tab tab j", nil},
		{"filter", 80, 16, "/ orders", nil},
		{"copied", 80, 24, "c", nil},
		{"help", 80, 30, "?", nil},
		{"draft", 80, 24, "d", wideTitles},
		{"draft-narrow", 40, 10, "d", nil},
		{"move", 80, 24, "m", nil},
		{"close", 80, 24, "j j x", nil},
	} {
		t.Run(frame.name, func(t *testing.T) {
			scene(t, frame.prepare, func(c *cockpit) {
				c.resize(frame.width, frame.height)
				c.press(frame.keys)
				c.pass(time.Second / 2)
				golden(t, filepath.Join("testdata", frame.name+".txt"), regexp.MustCompile(`(?m) +$`).ReplaceAllString(c.screen(), "")+"\n")
			})
		})
	}
}

func TestTheManualListsEveryKey(t *testing.T) {
	t.Parallel()
	const file, head = "../docs/cockpit.md", "| Keys | Action | Does |\n|---|---|---|\n"
	manual, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	before, rest, _ := strings.Cut(string(manual), head)
	_, after, _ := strings.Cut(rest, "\n\n")
	var rows strings.Builder
	for _, a := range actions() {
		fmt.Fprintf(&rows, "| `%s` | `%s` | %s |\n", strings.ReplaceAll(a.keys, " ", "` `"), a.name, a.help)
	}
	golden(t, file, before+head+rows.String()+"\n"+after)
}

func TestTheBuiltInKeysCouldBeWrittenInTheConfiguration(t *testing.T) {
	t.Parallel()
	keys := map[string][]string{}
	for _, a := range actions() {
		keys[a.name] = strings.Fields(a.keys)
	}
	if err := (Preferences{Keys: keys}).Check(); err != nil || len(keys) != len(actions()) {
		t.Errorf("%d names for %d actions: %v", len(keys), len(actions()), err)
	}
}

// tours reach every view and dialog from the board.
var tours = []string{
	"", "j j ]", "j j ] ]", "j j ] ] ]", "j j [ [", "j j [", "j j enter", "G enter J", "j j j j", "tab", "tab j", "tab tab", "tab tab ] enter",
	"?", "p !", "/", "n", "d", "m", "m zzz", "a", "L", "x", "x y", "j j D", "A", "c", "P", "p", "tab tab x", "n a enter", "space =", "space = j j C", "space = / a", "space = F", "j j R q",
}

func outsideText() *rapid.Generator[string] {
	awkward := rapid.SampledFrom([]string{
		"\x1b]2;title\a", "\x1b[2J", "\x1b[5m", "\x1b", "\u009b2J", "\r", "\n", "\n\n", "\t", "\x00", "\xff", "\u202e", "\u200d", "\u0301", "\ufe0f",
		"在庫", "👍🏽", "⚠️", "👨‍👩‍👧", "🇯🇵", "1️⃣", " ", "`", "```\n", "# ", "- ", "> ", "**", "| a | b |\n|---|---|\n", "&#27;[2J", "diff --git a/", "\n@@ \n+",
		strings.Repeat("long", 40), strings.Repeat("a few words ", 20),
	})
	return rapid.Map(rapid.SliceOfN(rapid.OneOf(awkward, awkward, rapid.String()), 0, 8), func(parts []string) string { return strings.Join(parts, "") })
}

// scrawl puts the texts wherever words from outside can reach the screen.
func scrawl(f *fake, texts []string) {
	turn := 0
	next := func() string { turn++; return texts[turn%len(texts)] }
	someone := func() task.Account { return task.Account{Login: task.Login(next())} }
	for i := range f.Tasks {
		t := &f.Tasks[i]
		t.Title, t.Request, t.Branch, t.Cause.Why, t.Attention.Unread = next(), next(), task.Branch(next()), next(), next()
		t.Issue.Ref.Key, t.Issue.Status, t.Issue.URL, t.Issue.Labels = task.IssueKey(next()), next(), next(), texts
		if t.PR != nil {
			check := &t.PR.Checks[0]
			t.PR.Title, check.Name, check.Workflow, check.Description, check.URL = next(), next(), next(), next(), next()
			t.PR.Checks[1].State = task.CheckState(next())
		}
	}
	odd := f.Task(sample.Waiting)
	odd.State, odd.Project, odd.FailedRuns = task.State("x"+next()), task.Project(next()), []task.RunSummary{{Name: task.Agent(next()), Error: next()}}
	for i := range f.AllRuns {
		run := &f.AllRuns[i]
		run.Report, run.Error, run.Model, run.Name, run.Session = next(), next(), next(), task.Agent(next()), task.Session(next())
	}
	pull, issue := f.Rest.Inbox.Items[0].Pull, f.Rest.Inbox.Items[1].Issue
	pull.Title, pull.Branch, issue.Title, issue.Status, issue.Ref.Key = next(), task.Branch(next()), next(), next(), task.IssueKey(next())
	comments := []task.Comment{{Author: someone(), Body: next()}}
	f.Issue = task.IssueText{Body: next(), Comments: comments, Parents: []task.IssueText{{Issue: *issue, Body: next()}}}
	f.Written = task.Discussion{
		Body: next(), Comments: comments, Threads: []task.Thread{{Path: next(), Comments: comments}},
		Reviews: []task.WrittenReview{{Review: task.Review{Author: someone(), State: task.ReviewState(next())}, Body: next()}},
	}
	f.History[1].Why, f.Notes[0].Text, f.Patch, f.Output, f.Unsaved[0].Path = next(), next(), next(), next(), next()
	f.Rest.Troubles, f.Rest.Notices = []query.Trouble{{Text: next()}}, []string{next()}
	f.failing["Park"] = fmt.Errorf("%s", next())
	f.failing["Start"] = &lookup.AmbiguousError{What: next(), Candidates: []lookup.Candidate{{Project: task.Project(next()), Text: next()}}}
	f.hanging["Rerun"] = make(chan struct{})
}

// ownStyle is all that a theme writes: weights, underline, reverse and colours.
var ownStyle = regexp.MustCompile(`\x1b\[(?:(?:[0-479]|[349][0-7]|[34]8;5;\d+|[34]8;2;\d+;\d+;\d+);?)*m`)

func (c *cockpit) staysInside(width, height int) {
	c.t.Helper()
	c.resize(width, height)
	frame := c.model.View()
	if frame == "" {
		return
	}
	lines := strings.Split(frame, "\n")
	if len(lines) > height {
		c.t.Fatalf("%d lines at %d×%d:\n%s", len(lines), width, height, c.screen())
	}
	for _, line := range lines {
		bare := ownStyle.ReplaceAllString(line, "")
		foreign := strings.ContainsFunc(bare, func(r rune) bool { return unicode.IsControl(r) || r == '\u202e' || r == '\ufe0f' })
		if lipgloss.Width(line) > width || foreign || !utf8.ValidString(line) {
			c.t.Fatalf("at %d×%d, a line of %d cells: %q", width, height, lipgloss.Width(line), line)
		}
	}
}

func TestNoTextAndNoKeyMakesAFrameLeaveItsWindow(t *testing.T) {
	if testing.Short() {
		t.Skip("so many frames are slow")
	}
	t.Parallel()
	var keys []string
	for _, a := range actions() {
		keys = append(keys, strings.Fields(a.keys)[0])
	}
	rapid.Check(t, func(t *rapid.T) {
		rapid.SyncTest(t, func(t *rapid.T) {
			f := newFake(sample.Morning())
			texts := rapid.SliceOfN(outsideText(), 1, 5).Draw(t, "texts")
			scrawl(f, texts)
			f.preferences.Theme = rapid.SampledFrom(themes.Names()).Draw(t, "theme")
			c := launch(t, f)
			anySize := func() {
				c.pass(time.Second / 5)
				c.staysInside(rapid.IntRange(0, 300).Draw(t, "width"), rapid.IntRange(0, 80).Draw(t, "height"))
				c.staysInside(rapid.IntRange(40, 160).Draw(t, "usual width"), rapid.IntRange(10, 40).Draw(t, "usual height"))
			}
			c.press(rapid.SampledFrom(tours).Draw(t, "tour"))
			anySize()
			c.paste(texts[0])
			anySize()
			c.press("esc " + strings.Join(rapid.SliceOfN(rapid.SampledFrom(keys), 0, 6).Draw(t, "keys"), " "))
			c.send(tea.MouseMsg{X: rapid.IntRange(0, 100).Draw(t, "x"), Y: rapid.IntRange(0, 30).Draw(t, "y"), Button: tea.MouseButtonLeft})
			anySize()
		})
	})
}

func TestEveryViewSurvivesTheSmallestWindows(t *testing.T) {
	t.Parallel()
	for _, tour := range tours {
		t.Run(tour, func(t *testing.T) {
			scene(t, func(f *fake) { scrawl(f, []string{"在庫 \x1b[2J`a` 👍🏽\nnext \x1b]2;x\a line"}) }, func(c *cockpit) {
				c.press(tour)
				c.pass(time.Second / 5)
				for _, width := range []int{0, 1, 2, 3, 4, 5, 7, 12, 41, 141} {
					for _, height := range []int{0, 1, 2, 3, 4, 6, 12, 14, 20} {
						c.staysInside(width, height)
					}
				}
			})
		})
	}
}

func BenchmarkFrame(b *testing.B) {
	for _, tasks := range []int{50, 500} {
		b.Run(fmt.Sprint(tasks, " tasks"), func(b *testing.B) {
			still := NewPreview(b.Context(), sample.Crowded(tasks), colourful)
			for b.Loop() {
				still.Frame(200, 50)
			}
		})
	}
}

// BenchmarkKey moves the selection among 500 tasks, and draws the result.
func BenchmarkKey(b *testing.B) {
	const sweep = 100
	still := NewPreview(b.Context(), sample.Crowded(500), colourful)
	still.Frame(120, 40)
	for i := 0; b.Loop(); i++ {
		still.model.Update(tea.KeyMsg{Type: []tea.KeyType{tea.KeyDown, tea.KeyUp}[i/sweep%2]})
		still.model.View()
	}
}

// BenchmarkFirstFrame includes applying the rules to every task, but no disk.
func BenchmarkFirstFrame(b *testing.B) {
	for _, tasks := range []int{50, 500} {
		b.Run(fmt.Sprint(tasks, " tasks"), func(b *testing.B) {
			world := sample.Crowded(tasks)
			for b.Loop() {
				NewPreview(b.Context(), world, colourful).Frame(200, 50)
			}
		})
	}
}
