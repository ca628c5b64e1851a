package view

import (
	"slices"
	"strings"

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
	// Nothing could be unfolded here, so what would be folded comes last instead.
	slices.SortStableFunc(files, func(a, b *diff.File) int { return strings.Compare(a.Dull, b.Dull) })
	for _, file := range files {
		part := []Body{p.FileHeading(file, false)}
		for i := range file.Lines {
			if i > 0 && file.Lines[i].Sign == '@' || len(part) == longest {
				bodies, part = append(bodies, Cached(Above(part...))), nil
			}
			if !file.Needless(i) {
				part = append(part, p.CodeLine(file, i, gutter, ""))
			}
		}
		bodies = append(bodies, Cached(Above(part...)))
	}
	return bodies
}
