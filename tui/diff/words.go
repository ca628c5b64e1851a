package diff

import (
	"strings"

	"pablo/tui/syntax"
)

// pair finds the line that replaces each removed one.
func (f *File) pair() {
	run := func(from int, sign byte) int {
		for from < len(f.Lines) && (f.Lines[from].Sign == sign || f.Lines[from].Sign == 0) {
			from++
		}
		return from
	}
	for at := 0; at < len(f.Lines); {
		middle := run(at, '-')
		end := run(middle, '+')
		pairUp(f.Lines[at:middle], f.Lines[middle:end])
		at = max(end, at+1)
	}
}

// pairUp keeps the lines in order, and looks only a few ahead for the most alike.
func pairUp(removed, added []Line) {
	const ahead = 8
	for i := 0; i < len(removed) && len(added) > 0; i++ {
		best, most := -1, len(strings.TrimSpace(removed[i].Text))/3
		for j := range min(ahead, len(added)) {
			if start, end := sharedEnds(strings.TrimSpace(removed[i].Text), strings.TrimSpace(added[j].Text)); start+end > most {
				best, most = j, start+end
			}
		}
		if best < 0 && len(removed)-i == len(added) {
			best = 0
		}
		if best >= 0 && removed[i].Sign != 0 && added[best].Sign != 0 {
			removed[i].partner, added[best].partner, added = &added[best], &removed[i], added[best+1:]
		}
	}
}

// sharedEnds counts what two strings have in common at their start, and then at their end.
func sharedEnds(a, b string) (start, end int) {
	shorter := min(len(a), len(b))
	for start < shorter && a[start] == b[start] {
		start++
	}
	for end < shorter-start && a[len(a)-1-end] == b[len(b)-1-end] {
		end++
	}
	return start, end
}

// words are names, runs of spaces, and any other character by itself.
func words(s string) (all []string) {
	for s != "" {
		end := 1
		for end < len(s) && (syntax.InWord(s[0]) && syntax.InWord(s[end]) || s[0] == ' ' && s[end] == ' ') {
			end++
		}
		all, s = append(all, s[:end]), s[end:]
	}
	return all
}

// Changed says which bytes of the line differ from its partner. It is nil where so many do that marks would not help.
func (l *Line) Changed() []bool {
	if l.partner == nil {
		return nil
	}
	own, other := words(l.Text), words(l.partner.Text)
	var kept []bool
	if l.Sign == '-' {
		kept, _ = common(own, other)
	} else {
		_, kept = common(other, own)
	}
	changed, same := make([]bool, 0, len(l.Text)), 0
	for i, word := range own {
		between := word[0] == ' ' && i > 0 && i+1 < len(own) && !kept[i-1] && !kept[i+1]
		for range len(word) {
			changed = append(changed, !kept[i] || between)
		}
		if kept[i] && word[0] != ' ' {
			same += len(word)
		}
	}
	solid := func(s string) int { return len(s) - strings.Count(s, " ") }
	if 2*same < min(solid(l.Text), solid(l.partner.Text)) {
		return nil
	}
	return changed
}

// common finds the longest sequence that both have. Where that would take long, it is only their ends.
func common(a, b []string) (inA, inB []bool) {
	const mostSteps = 1 << 12
	inA, inB = make([]bool, len(a)), make([]bool, len(b))
	start, endA, endB := 0, len(a), len(b)
	for ; start < min(endA, endB) && a[start] == b[start]; start++ {
		inA[start], inB[start] = true, true
	}
	for ; start < min(endA, endB) && a[endA-1] == b[endB-1]; endA, endB = endA-1, endB-1 {
		inA[endA-1], inB[endB-1] = true, true
	}
	a, b = a[start:endA], b[start:endB]
	if len(a)*len(b) > mostSteps {
		return inA, inB
	}
	row := len(b) + 1
	longest := make([]uint16, (len(a)+1)*row)
	for i := len(a) - 1; i >= 0; i-- {
		for j := len(b) - 1; j >= 0; j-- {
			longest[i*row+j] = max(longest[(i+1)*row+j], longest[i*row+j+1])
			if a[i] == b[j] {
				longest[i*row+j] = longest[(i+1)*row+j+1] + 1
			}
		}
	}
	for i, j := 0, 0; i < len(a) && j < len(b); {
		switch {
		case a[i] == b[j]:
			inA[start+i], inB[start+j], i, j = true, true, i+1, j+1
		case longest[(i+1)*row+j] >= longest[i*row+j+1]:
			i++
		default:
			j++
		}
	}
	return inA, inB
}
