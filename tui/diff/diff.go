// Package diff prepares a patch for reading: which lines go together, what has changed within them, and what is folded.
package diff

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"pablo/core/git"
	"pablo/tui/cells"
	"pablo/tui/search"
	"pablo/tui/syntax"
)

// File is one file's changes.
type File struct {
	Path string
	// Note says what has happened to the file itself.
	Note string
	// Dull says why it is folded at first, if it is.
	Dull           string
	Lines          []Line
	Added, Removed int
	// Highest is the highest number that a line has.
	Highest int

	language *syntax.Language
	// kept are the indexes of the lines that the new file has.
	kept []int
}

// Line is a line of a file, the heading of a hunk, or a remark of git's.
type Line struct {
	// Sign is one of "+- ", '@' for a heading, and zero for a remark.
	Sign byte
	// Text is safe to draw. A heading has only the code that git quotes.
	Text     string
	Old, New int

	state syntax.State
	// lower is Text for searching, and empty for what is no code.
	lower string
	// partner is the line that this one replaces, or is replaced by.
	partner *Line
}

// Prepare takes time in proportion to the patch, so that drawing a line needs no other. generated are paths.
func Prepare(patches []git.FilePatch, generated []string) []*File {
	files, isGenerated := make([]*File, len(patches)), map[string]bool{}
	for _, name := range generated {
		isGenerated[name] = true
	}
	for i, patch := range patches {
		f := &File{Path: cmp.Or(patch.New, patch.Old), Note: note(patch)}
		switch {
		case len(patch.Lines) == 0:
		case isLock(f.Path):
			f.Dull = "lock file"
		case isGenerated[f.Path] || looksGenerated(f.Path, patch):
			f.Dull = "generated"
		}
		f.language = syntax.Of(f.Path)
		f.read(patch.Lines)
		f.pair()
		files[i] = f
	}
	return files
}

func note(patch git.FilePatch) string {
	var what string
	switch {
	case patch.Old == "":
		what = "new"
	case patch.New == "":
		what = "deleted"
	case patch.Old != patch.New:
		what = "was " + patch.Old
	}
	return cells.Join(", ", what, patch.Note)
}

func isLock(file string) bool {
	name := path.Base(file)
	return slices.Contains([]string{"go.sum", "go.work.sum", "npm-shrinkwrap.json", "Package.resolved"}, name) ||
		hasSuffix(name, ".lock", ".lockfile", ".lock.hcl", ".lock.json", "-lock.json", "-lock.yaml")
}

func looksGenerated(file string, patch git.FilePatch) bool {
	marked := func(line git.PatchLine) bool { return line.New > 0 && git.SaysGenerated(line.New, line.Text[1:]) }
	return hasSuffix(file, ".min.js", ".min.css", ".js.map", ".css.map", ".pb.go", ".pb.cc", ".pb.h", "_pb2.py", ".g.dart") ||
		strings.HasPrefix(file, "vendor/") || strings.Contains("/"+file, "/node_modules/") ||
		slices.ContainsFunc(patch.Lines[:min(len(patch.Lines), 2*git.HeadLines)], marked)
}

func hasSuffix(name string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(name, suffix) })
}

func (f *File) read(lines []git.PatchLine) {
	f.Lines = make([]Line, len(lines))
	var before, after syntax.State
	for i, from := range lines {
		line := Line{Sign: from.Text[0], Text: cells.Code(from.Text[1:]), Old: from.Old, New: from.New}
		switch {
		case line.Sign == '@':
			_, line.Text, _ = strings.Cut(line.Text, " @@")
			line.Text, before, after = strings.TrimSpace(line.Text), syntax.Unknown, syntax.Unknown
		case line.Old+line.New == 0:
			line.Sign, line.Text = 0, cells.Safe(strings.TrimPrefix(from.Text, `\ `))
		case line.New == 0:
			line.state, before = before, f.language.Scan(line.Text, before, nil)
			f.Removed++
		default:
			f.kept = append(f.kept, i)
			if line.New == 1 {
				after = 0
			}
			line.state, after = after, f.language.Scan(line.Text, after, nil)
			if line.Old == 0 {
				f.Added++
			} else {
				before = after
			}
		}
		if line.Old+line.New > 0 {
			line.lower = search.Lower(line.Text)
		}
		f.Lines[i], f.Highest = line, max(f.Highest, line.Old, line.New)
	}
}

// Colours says what each byte of a line's text is.
func (f *File) Colours(line *Line) []syntax.Kind {
	kinds := make([]syntax.Kind, len(line.Text))
	f.language.Scan(line.Text, line.state, kinds)
	return kinds
}

// Quote is a line as a patch has it, with a few before it.
func (f *File) Quote(index int) string {
	const before = 3
	var lines []string
	for _, line := range f.Lines[max(0, index-before) : index+1] {
		if line.Sign == '@' {
			lines = nil
		} else if line.Sign != 0 {
			lines = append(lines, string(line.Sign)+line.Text)
		}
	}
	return strings.Join(lines, "\n")
}

// Needless reports whether a line is the heading of a hunk that begins with the file.
func (f *File) Needless(index int) bool {
	return index == 0 && len(f.Lines) > 1 && max(f.Lines[1].Old, f.Lines[1].New) == 1
}

// Find is the index of the line with that number in the new file, or of the next after it. It is -1 if there is none.
func (f *File) Find(number int) (index int, exact bool) {
	i, exact := slices.BinarySearchFunc(f.kept, number, func(index, number int) int { return f.Lines[index].New - number })
	if i == len(f.kept) || number == 0 {
		return -1, false
	}
	return f.kept[i], exact
}
