package linear_test

import (
	"testing"

	"pablo/adapters/tracker/linear"
)

func TestLinksAreInTheWordsOfTheirDirection(t *testing.T) {
	w, middle := withIssue(t)
	first, last := w.AddIssue("Fill", ""), w.AddIssue("Pour", "")
	w.Block(first, middle)
	w.Block(middle, last)
	links, err := linear.New(w.Options()).Links(t.Context(), middle)
	if err != nil || len(links) != 2 || links[0].Relation != "is blocked by" || !links[0].Ref.Is(first) || links[1].Relation != "blocks" || !links[1].Ref.Is(last) {
		t.Errorf("got %+v, %v", links, err)
	}
}
