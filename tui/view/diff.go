package view

import (
	"fmt"
	"strings"

	"pablo/core/lifecycle"
	"pablo/tui/markdown"
)

// diffFile is one file of a diff, less the lines that only repeat its name.
type diffFile struct {
	name           string
	lines          []string
	added, removed int
}

// splitDiff gives what comes before the first file a file with no name.
func splitDiff(diff string) []diffFile {
	files, inHunk := []diffFile{{}}, false
	for line := range strings.SplitSeq(diff, "\n") {
		file := &files[len(files)-1]
		switch names, begins := strings.CutPrefix(line, "diff --git "); {
		case begins:
			if _, name, found := strings.Cut(names, " b/"); found {
				names = name
			}
			files, inHunk = append(files, diffFile{name: names}), false
			continue
		case strings.HasPrefix(line, "@@"):
			inHunk = true
		case inHunk && strings.HasPrefix(line, "+"):
			file.added++
		case inHunk && strings.HasPrefix(line, "-"):
			file.removed++
		case strings.HasPrefix(line, "index ") || strings.HasPrefix(line, "--- ") || strings.HasPrefix(line, "+++ "):
			continue
		}
		file.lines = append(file.lines, line)
	}
	return files
}

// Diff is a unified diff, file by file.
func (p Painter) Diff(diff string) Body {
	if strings.TrimSpace(diff) == "" {
		return p.Aside("No change against the base yet.")
	}
	files := splitDiff(diff)
	var total diffFile
	var bodies []Body
	for _, file := range files {
		total.added, total.removed = total.added+file.added, total.removed+file.removed
		bodies = append(bodies, p.diffFile(file))
	}
	return Stack(When(len(files) > 2, wrapped(p.muted.on(lifecycle.Count(len(files)-1, "file"))+"  "+p.lineCounts(total))), Stack(bodies...))
}

// DiffFiles is a diff as a block for each file.
func (p Painter) DiffFiles(diff string) (bodies []Body) {
	for _, file := range splitDiff(diff)[1:] {
		bodies = append(bodies, Cached(p.diffFile(file)))
	}
	return bodies
}

func (p Painter) diffFile(file diffFile) Body {
	title := When(file.name != "", wrapped(p.strong.on(p.line(file.name))+"  "+p.lineCounts(file)))
	return tight(title, When(len(file.lines) > 0, func(width int) []string {
		return markdown.Diff(strings.Join(file.lines, "\n"), width, p.theme)
	}))
}

func (p Painter) lineCounts(file diffFile) string {
	return p.added.on(fmt.Sprint("+", file.added)) + " " + p.removed.on(fmt.Sprint("-", file.removed))
}
