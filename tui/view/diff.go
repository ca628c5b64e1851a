package view

import (
	"pablo/core/git"
	"pablo/tui/diff"
)

func filesOf(patch string) []*diff.File { return diff.Prepare(git.ParsePatch(patch), nil) }

// Diff is a patch as the Diff page draws it, for a page or a dialog that has more to show.
func (p Painter) Diff(patch string) Body { return Stack(p.DiffBlocks(patch)...) }

// DiffBlocks is Diff in parts that are each quick to draw: hunks, and pieces of long ones.
func (p Painter) DiffBlocks(patch string) (bodies []Body) {
	const longest = 200
	files := filesOf(patch)
	gutter := GutterFor(files)
	for _, file := range files {
		part := []Body{p.FileHeading(file, file.Dull != "")}
		for i := 0; i < len(file.Lines) && file.Dull == ""; i++ {
			if i > 0 && file.Lines[i].Sign == '@' || len(part) == longest {
				bodies, part = append(bodies, Cached(tight(part...))), nil
			}
			if !file.Needless(i) {
				part = append(part, p.CodeLine(file, i, gutter, ""))
			}
		}
		bodies = append(bodies, Cached(tight(part...)))
	}
	return bodies
}
