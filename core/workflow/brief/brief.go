// Package brief works out from the code what someone who is about to touch some files should know.
package brief

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"pablo/core/task"
	"pablo/core/workflow/failure"
	"pablo/core/workflow/scope"
)

const (
	// MaxFiles is how many files a brief goes into.
	MaxFiles = 30
	perFile  = 5
	// sweeping is the size of a commit that says nothing about which files belong together.
	sweeping = 30
)

// OwnersFiles are where a repository may name its owners, in the order that forges look.
func OwnersFiles() []string {
	return []string{".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS", ".gitea/CODEOWNERS", ".forgejo/CODEOWNERS"}
}

// Commit is one commit of recent history.
type Commit struct {
	Author string
	Files  []string
}

// Facts are what a brief is computed from.
type Facts struct {
	// Files are those that will be touched, and Tree all that there are.
	Files, Tree []string
	History     []Commit
	// Owners is the content of the CODEOWNERS file.
	Owners  string
	Gates   []task.GateResult
	Lessons []task.Lesson
	// Extra is the output of the project's brief command.
	Extra string
}

// Write lays the brief out as Markdown.
func Write(f Facts) string {
	var out strings.Builder
	section := func(heading string, lines ...string) {
		if body := strings.TrimSpace(strings.Join(lines, "\n")); body != "" {
			fmt.Fprintf(&out, "## %s\n\n%s\n\n", heading, body)
		}
	}
	section("Gates", f.gates()...)
	section("Files", f.files()...)
	section("Lessons", f.lessons()...)
	section("From the project", f.Extra)
	return strings.TrimSpace(out.String())
}

func (f Facts) gates() (lines []string) {
	for _, gate := range f.Gates {
		// A red gate has to be fixed whatever it covers.
		covers := f.covers(gate.Command)
		if !covers && gate.Passed {
			continue
		}
		state := "passes"
		if !gate.Passed {
			state = "fails: " + failure.Gate(gate).Headline()
		}
		if !covers {
			state += " (it names only other folders)"
		}
		lines = append(lines, fmt.Sprintf("- `%s` %s", gate.Command, state))
	}
	return lines
}

// covers holds for a gate that names no folder, or one that holds a file in question.
func (f Facts) covers(command string) bool {
	narrowed := false
	for i, word := range strings.Fields(command) {
		if i == 0 {
			continue
		}
		_, value, _ := strings.Cut(word, "=") // as in --prefix=web
		named := strings.Trim(cmp.Or(value, word), `"';`)
		if glob := strings.IndexAny(named, "*{"); glob >= 0 {
			named = path.Dir(named[:glob] + "x")
		}
		folder := path.Clean(strings.TrimSuffix(named, "...")) + "/"
		within := func(file string) bool { return strings.HasPrefix(file, folder) }
		if folder == "./" || slices.ContainsFunc(f.Files, within) {
			return true
		}
		// A folder of tests is about the code elsewhere.
		narrowed = narrowed || !scope.Matches(scope.Tests(), folder+"x") && slices.ContainsFunc(f.Tree, within)
	}
	return !narrowed || len(f.Files) == 0
}

func (f Facts) files() (lines []string) {
	for _, file := range f.Files[:min(len(f.Files), MaxFiles)] {
		title := "- `" + file + "`"
		if !slices.Contains(f.Tree, file) {
			title += " (new)"
		}
		lines = append(lines, title)
		fact := func(label string, names []string) {
			if len(names) > 0 {
				lines = append(lines, "  - "+label+": "+strings.Join(names[:min(len(names), perFile)], ", "))
			}
		}
		authors, companions := f.past(file)
		fact("tests", f.testsOf(file))
		fact("owners", ownersOf(f.Owners, file))
		fact("recent authors", authors)
		fact("usually changes with", companions)
	}
	if more := len(f.Files) - MaxFiles; more > 0 {
		lines = append(lines, fmt.Sprintf("- and %d more", more))
	}
	return lines
}

// testsOf lists the tests that are named after a file, nearest first, or else those in its folder.
func (f Facts) testsOf(file string) []string {
	name, folder, tests := stem(file), path.Dir(file)+"/", scope.Tests()
	var near, far, beside []string
	for _, other := range f.Tree {
		dir, base := path.Split(other)
		here, named := cmp.Or(dir, "./") == folder, strings.Contains(base, name) && subject(base) == name
		switch {
		case other == file, !here && !named, here && !named && len(beside) >= perFile, !scope.Matches(tests, other):
		case here && named:
			near = append(near, other)
		case named:
			far = append(far, other)
		default:
			beside = append(beside, other)
		}
	}
	if len(near)+len(far) == 0 {
		return beside
	}
	return append(near, far...)
}

func stem(file string) string {
	name, _, _ := strings.Cut(strings.TrimPrefix(path.Base(file), "."), ".")
	return name
}

// subject is the stem of the file that a test is named after.
func subject(test string) string {
	name := strings.TrimPrefix(stem(test), "test_")
	for _, suffix := range []string{"_test", "_spec", "Tests", "Test"} {
		name = strings.TrimSuffix(name, suffix)
	}
	return name
}

// past lists who has changed a file, and the files that changed in at least two and a third of its commits.
func (f Facts) past(file string) (authors, companions []string) {
	by, with, commits := map[string]int{}, map[string]int{}, 0
	for _, commit := range f.History {
		if len(commit.Files) > sweeping || !slices.Contains(commit.Files, file) {
			continue
		}
		by[commit.Author]++
		commits++
		for _, other := range commit.Files {
			with[other]++
		}
	}
	maps.DeleteFunc(with, func(other string, n int) bool { return other == file || n < 2 || 3*n < commits })
	return commonest(by), commonest(with)
}

func commonest(counts map[string]int) []string {
	return slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
}

// ownersOf reads CODEOWNERS, in which the last line that matches wins.
func ownersOf(codeowners, file string) (owners []string) {
	for line := range strings.Lines(codeowners) {
		rule, _, _ := strings.Cut(line, "#")
		words := strings.Fields(rule)
		if len(words) == 0 {
			continue
		}
		glob := strings.Trim(words[0], "/")
		if !strings.Contains(strings.TrimSuffix(words[0], "/"), "/") {
			glob = "**/" + glob
		}
		globs := []string{glob}
		if !strings.HasSuffix(glob, "/*") {
			globs = append(globs, glob+"/**")
		}
		if scope.Matches(globs, file) {
			owners = words[1:]
		}
	}
	return owners
}

// lessons are those about a gate that fails now, or about one of the files.
func (f Facts) lessons() (lines []string) {
	var failing []failure.Failure
	for _, gate := range f.Gates {
		if !gate.Passed {
			failing = append(failing, failure.Gate(gate))
		}
	}
	recalled := failure.Recall(f.Lessons, failing)
	for _, lesson := range slices.Backward(f.Lessons) {
		concerned := slices.ContainsFunc(lesson.Files, func(file string) bool { return slices.Contains(f.Files, file) })
		concerned = concerned || slices.ContainsFunc(recalled, func(l task.Lesson) bool { return l.Signature == lesson.Signature })
		if concerned && len(lines) < perFile {
			lines = append(lines, "- "+Lesson(lesson))
		}
	}
	return lines
}

// Lesson is a lesson on one line.
func Lesson(l task.Lesson) string {
	line := fmt.Sprintf("`%s` was solved in %s: %s", l.Failure, l.Project, l.Fix)
	if len(l.Files) > 0 {
		line += " (" + strings.Join(l.Files, ", ") + ")"
	}
	return line
}
