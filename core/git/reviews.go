package git

import (
	"context"
	"io"
	"slices"
	"strconv"
	"strings"

	"pablo/core/task"
)

// Comparer compares two heads of one pull request.
type Comparer interface {
	// OnSameBase is the files of old, as if it rested on the same commit of base as head does. So comparing
	// them with head leaves out what a rebase, or a merge of the base, has brought in.
	OnSameBase(ctx context.Context, clone string, base, old, head task.SHA) (task.SHA, error)
	// Patch writes the difference between two commits, or between what OnSameBase gives and a commit.
	// An empty to is the working files of dir.
	Patch(ctx context.Context, dir string, from, to task.SHA, w io.Writer) error
	// Generated lists those of the paths that dir's attributes call generated, or that say so themselves at a commit.
	Generated(ctx context.Context, dir string, at task.SHA, paths []string) ([]string, error)
}

// HeadLines are those in which a file may say that it is generated.
const HeadLines = 20

// SaysGenerated reports whether a line, with that number, is the comment that generators leave.
func SaysGenerated(number int, line string) bool {
	line = strings.TrimSpace(line)
	return number <= HeadLines && strings.IndexAny(line, "/#*-<;") == 0 &&
		(strings.Contains(line, "@generated") || strings.Contains(line, "DO NOT EDIT") && strings.Contains(strings.ToLower(line), "generated"))
}

// FilePatch is one file's part of a patch.
type FilePatch struct {
	// Old is empty for a new file, and New for a deleted one.
	Old, New string
	// Note tells of a change that has no lines.
	Note  string
	Lines []PatchLine
}

// PatchLine is a line of a hunk, or its heading.
type PatchLine struct {
	Text string
	// Old and New are its numbers in the two files. Each is zero where that file lacks it.
	Old, New int
}

// ParsePatch reads what Diff and Patch write.
func ParsePatch(patch string) (files []FilePatch) {
	var oldLine, newLine int
	for line := range strings.SplitSeq(patch, "\n") {
		if names, begins := strings.CutPrefix(line, "diff --git "); begins {
			// Unless the file is renamed, which later lines tell, its name is there twice.
			name := patchPath(names[min(len(names)/2+1, len(names)):], "b/")
			files = append(files, FilePatch{Old: name, New: name, Note: leftOut})
			continue
		}
		if len(files) == 0 || line == "" {
			continue
		}
		file, numbered := &files[len(files)-1], PatchLine{Text: line}
		switch {
		case strings.HasPrefix(line, "@@ -"):
			oldLine, newLine = hunkStart(line, " -"), hunkStart(line, " +")
		case len(file.Lines) == 0:
			file.readHeader(line)
			continue
		case line[0] == '-':
			numbered.Old, oldLine = oldLine, oldLine+1
		case line[0] == '+':
			numbered.New, newLine = newLine, newLine+1
		case line[0] == ' ':
			numbered.Old, numbered.New, oldLine, newLine = oldLine, newLine, oldLine+1, newLine+1
		}
		file.Lines = append(file.Lines, numbered)
	}
	return files
}

// leftOut is the note of a file that a shortened patch only names.
const leftOut = "left out of so long a diff"

func (f *FilePatch) readHeader(line string) {
	if f.Note == leftOut {
		f.Note = ""
	}
	switch {
	case strings.HasPrefix(line, "new file"):
		f.Old = ""
	case strings.HasPrefix(line, "deleted file"):
		f.New = ""
	case strings.HasPrefix(line, "new mode "):
		f.Note = "mode " + strings.TrimPrefix(strings.TrimPrefix(line, "new mode "), "100")
	case strings.HasPrefix(line, "Binary files "):
		f.Note = "binary"
	case strings.HasPrefix(line, "rename from "):
		f.Old = patchPath(strings.TrimPrefix(line, "rename from "), "")
	case strings.HasPrefix(line, "rename to "):
		f.New = patchPath(strings.TrimPrefix(line, "rename to "), "")
	}
}

func patchPath(spelled, prefix string) string {
	if unquoted, err := strconv.Unquote(spelled); err == nil && spelled[0] == '"' {
		spelled = unquoted
	}
	return strings.TrimPrefix(spelled, prefix)
}

func hunkStart(heading, side string) int {
	_, rest, _ := strings.Cut(heading, side)
	digits := strings.TrimSuffix(rest, strings.TrimLeft(rest, "0123456789"))
	start, _ := strconv.Atoi(digits)
	return start
}

// Reversed is the patch that undoes one, for Carry.
func Reversed(files []FilePatch) []FilePatch {
	reversed := make([]FilePatch, len(files))
	for i, file := range files {
		reversed[i] = FilePatch{Old: file.New, New: file.Old, Lines: make([]PatchLine, len(file.Lines))}
		for j, line := range file.Lines {
			reversed[i].Lines[j] = PatchLine{Old: line.New, New: line.Old}
		}
	}
	return reversed
}

// Touches reports whether a patch changes the file of that name.
func Touches(files []FilePatch, path string) bool {
	return slices.ContainsFunc(files, func(file FilePatch) bool { return file.Old == path || file.New == path })
}

// Carry finds where a line of the old files is after a patch. One that was changed or deleted is nowhere.
func Carry(files []FilePatch, path string, line int) (newPath string, newLine int, found bool) {
	for _, file := range files {
		if file.Old != path {
			continue
		}
		shift := 0
		for _, at := range file.Lines {
			switch {
			case at.Old == line:
				return file.New, at.New, at.New != 0
			case at.Old > line:
				return file.New, line + shift, true
			case at.Old == 0 && at.New != 0:
				shift++
			case at.Old != 0 && at.New == 0:
				shift--
			}
		}
		return file.New, line + shift, file.New != ""
	}
	return path, line, true
}
