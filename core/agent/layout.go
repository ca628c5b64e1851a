package agent

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"pablo/core/text"
)

// block is a piece of a prompt that can shrink. Rendered, it is empty or ends with a blank line.
type block interface {
	// size is its length when nothing is cut.
	size() int
	// render is never longer than budget.
	render(budget int) string
}

// remark is pablo's own words, which are shown whole or not at all.
type remark string

func (r remark) size() int { return len(r) + len("\n\n") }

func (r remark) render(budget int) string {
	if r.size() > budget {
		return ""
	}
	return string(r) + "\n\n"
}

// quoteMark begins every quoted line. There is no closing mark, so quoted text cannot fake the end of the quote.
const quoteMark = "> "

// quotation is outside text under a label of pablo's.
type quotation struct{ label, lines string }

// quote takes masked text, in which a newline is the only line break left. It gives nil for none.
func quote(label, body string) block {
	body = strings.Trim(body, "\n")
	if strings.TrimSpace(body) == "" {
		return nil
	}
	return quotation{label: label + "\n", lines: quoteMark + strings.ReplaceAll(body, "\n", "\n"+quoteMark)}
}

func (q quotation) size() int { return len(q.label) + len(q.lines) + len("\n\n") }

func (q quotation) render(budget int) string {
	if q.size() <= budget {
		return q.label + q.lines + "\n\n"
	}
	const gap = "\n" + omission + "\n" + quoteMark
	half := (budget - len(q.label) - len(gap) - len("\n\n")) / 2
	if half <= len(quoteMark) {
		return ""
	}
	return q.label + startOf(q.lines, half) + gap + strings.TrimPrefix(endOf(q.lines, half), quoteMark) + "\n\n"
}

const maxInline = 200

// inline quotes a short outside name within a line of pablo's.
func inline(name string) string {
	name = text.Line(name)
	if len(name) > maxInline {
		name = "…" + endOf(name, maxInline)
	}
	return strconv.Quote(name)
}

// group shares its budget fairly among its parts: small ones are whole, and large ones are cut alike.
type group struct {
	heading string
	parts   []block
	// floor is the least that a part is worth showing in. When not all can have that, some are left out.
	floor int
	// newestLast says to leave out early parts first, not late ones.
	newestLast bool
}

// of fills the group with the parts that are not nil. It gives nil for none.
func (g group) of(parts ...block) block {
	g.parts = slices.DeleteFunc(parts, func(part block) bool { return part == nil })
	if len(g.parts) == 0 {
		return nil
	}
	if g.heading != "" {
		g.heading += "\n\n"
	}
	return g
}

func (g group) size() int {
	total := len(g.heading)
	for _, part := range g.parts {
		total += part.size()
	}
	return total
}

func (g group) render(budget int) string {
	budget -= len(g.heading)
	parts, before, after := g.parts, "", ""
	if g.fitting(budget) < len(parts) {
		budget -= len(partsLeftOut(len(parts)))
		kept := g.fitting(budget)
		if note := partsLeftOut(len(parts) - kept); g.newestLast {
			parts, before = parts[len(parts)-kept:], note
		} else {
			parts, after = parts[:kept], note
		}
	}
	if budget < 0 {
		return ""
	}
	return g.heading + before + renderFairly(parts, budget) + after
}

// fitting is how many parts can have their floor.
func (g group) fitting(budget int) int {
	order := slices.All(g.parts)
	if g.newestLast {
		order = slices.Backward(g.parts)
	}
	fit := 0
	for _, part := range order {
		budget -= min(part.size(), g.floor)
		if budget < 0 {
			break
		}
		fit++
	}
	return fit
}

func partsLeftOut(n int) string { return "[… " + strconv.Itoa(n) + " more left out …]\n\n" }

// renderFairly serves the smallest first, so that what they do not need goes to the others.
func renderFairly(parts []block, budget int) string {
	sizes, order := make([]int, len(parts)), make([]int, len(parts))
	for i, part := range parts {
		sizes[i], order[i] = part.size(), i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(sizes[a], sizes[b]) })
	rendered := make([]string, len(parts))
	for served, i := range order {
		rendered[i] = parts[i].render(budget / (len(parts) - served))
		budget -= len(rendered[i])
	}
	return strings.Join(rendered, "")
}
