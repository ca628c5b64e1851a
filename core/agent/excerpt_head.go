package agent

import (
	"strings"

	"pablo/core/text"
)

// maxDiffLine keeps a minified file from using up the excerpt.
// maxDiffLine is for a prompt. With room for over 1 MiB, lines may be as much longer.
const maxDiffLine = 1000

// NewHeadExcerpter keeps the start of a diff, and names the files that come after it, in at most limit bytes.
func NewHeadExcerpter(limit int) *Excerpter { return &Excerpter{digest: diffHead{limit: limit}} }

type diffHead struct {
	limit int
	lines int
	// head is the first lines, up to just past the limit.
	head       []string
	size       int
	laterFiles []string
	laterSize  int
}

func (d *diffHead) take(line string) {
	line = text.Cut(line, max(maxDiffLine, d.limit>>10)) + "\n"
	d.lines++
	switch {
	case d.size <= d.limit:
		d.head = append(d.head, line)
		d.size += len(line)
	case startsFile(line) && d.laterSize+len(line) <= d.limit/4:
		d.laterFiles = append(d.laterFiles, line)
		d.laterSize += len(line)
	}
}

func (d *diffHead) excerpt() string {
	if d.size <= d.limit {
		return strings.Join(d.head, "")
	}
	kept, size, files := len(d.head), d.size, strings.Join(d.laterFiles, "")
	for kept > 0 && size+len(linesLeftOut(d.lines))+len(files) > d.limit {
		kept--
		size -= len(d.head[kept])
		if startsFile(d.head[kept]) {
			files = d.head[kept] + files
		}
	}
	return text.Cut(strings.Join(d.head[:kept], "")+linesLeftOut(d.lines-kept)+files, d.limit)
}

func startsFile(line string) bool { return strings.HasPrefix(line, "diff --git ") }
