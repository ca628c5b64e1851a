package forgekit

import "testing"

func TestOnlyWhatAHostLacksAndPabloCanSpareIsLeftOut(t *testing.T) {
	const document = "query($rules:ID){ref{id rules(first:9){nodes{a{b} c}} ...Rules rulesets} issue{closedAt} x{rules{a} b}}"
	optional := OptionalFields{Names: []string{"rules", "closedAt"}}
	for _, name := range []string{"id", "rules", "closedAt"} {
		optional.Learn("old", "Field '"+name+"' doesn't exist on type 'Ref'")
	}
	optional.Learn("new", "You may not read 'rules'")
	if got := optional.Fit("new", document); got != document {
		t.Errorf("another host is sent %s", got)
	}
	const want = "query($rules:ID){ref{id __typename ...Rules rulesets} issue{__typename} x{__typename b}}"
	if got := optional.Fit("old", document); got != want {
		t.Errorf("got %s", got)
	}
}
