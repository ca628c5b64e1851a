package view

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"pablo/themes"
)

// numbered makes blocks of those heights, whose lines read "block.line".
func numbered(heights ...int) *Blocks {
	b := &Blocks{}
	for block, height := range heights {
		b.Bodies = append(b.Bodies, func(int) (lines []string) {
			for line := range height {
				lines = append(lines, fmt.Sprint(block, ".", line))
			}
			return lines
		})
	}
	return b
}

func plainPainter(t *testing.T) Painter {
	theme, err := themes.Load("plain", themes.Terminal{})
	if err != nil {
		t.Fatal(err)
	}
	return NewPainter(theme)
}

func TestSteppingSkipsNoLineOfATallBlock(t *testing.T) {
	t.Parallel()
	p, b := plainPainter(t), numbered(1, 2, 7, 1)
	b.Fixed = 1
	var views []string
	for range 6 {
		lines, _, _ := p.blocks(b, 20, 4)
		views = append(views, strings.Join(strings.Fields(strings.ReplaceAll(strings.Join(lines, " "), "> ", ">")), " "))
		b.Step(1)
	}
	want := []string{"0.0 >1.0 >1.1 2.0", ">2.0 >2.1 >2.2 >2.3", ">2.2 >2.3 >2.4 >2.5", ">2.4 >2.5 >2.6 3.0", "2.4 2.5 2.6 >3.0", "2.4 2.5 2.6 >3.0"}
	if !slices.Equal(views, want) {
		t.Errorf("got  %q\nwant %q", views, want)
	}
}

func TestTheCursorStaysInViewAndTheViewFull(t *testing.T) {
	t.Parallel()
	p := plainPainter(t)
	rapid.Check(t, func(t *rapid.T) {
		heights := rapid.SliceOfN(rapid.IntRange(1, 12), 1, 12).Draw(t, "heights")
		b, height, total := numbered(heights...), rapid.IntRange(2, 15).Draw(t, "height"), 0
		for _, own := range heights {
			total += own
		}
		if b.Gap = rapid.Bool().Draw(t, "gap"); b.Gap {
			total += len(heights) - 1
		}
		p.blocks(b, 20, height)
		for range 12 {
			move := rapid.SampledFrom([]func(int){b.Step, b.Scroll, b.Select}).Draw(t, "move")
			move(rapid.SampledFrom([]int{-100, -3, -1, 1, 3, 100}).Draw(t, "by"))
			lines, _, _ := p.blocks(b, 20, height)
			if len(lines) != min(height, total) || !slices.ContainsFunc(lines, func(line string) bool { return strings.HasPrefix(line, ">") }) {
				t.Fatalf("block %d is selected in %q", b.Selected, lines)
			}
		}
	})
}
