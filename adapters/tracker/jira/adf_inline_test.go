package jira

import (
	"encoding/json"
	"testing"
)

func TestACardWithDataKeepsItsAddress(t *testing.T) {
	t.Parallel()
	var card node
	err := json.Unmarshal([]byte(`{"type":"inlineCard","attrs":{"data":{"@type":"Document","url":"https://example.com/plan"}}}`), &card)
	if got := markdown(card); err != nil || got != "<https://example.com/plan>" {
		t.Errorf("got %q and %v", got, err)
	}
}
