package jira

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"pablo/adapters/tracker/trackerkit"
	"pablo/core/task"
	"pablo/core/tracker"
)

func FuzzItem(f *testing.F) {
	document := adf("doc", adf(`heading "level":2`, words("Aim", "strong", `link "href":"x"`)), adf(`orderedList "order":3`, adf("listItem", para("one"))),
		adf("table", adf("tableRow", adf(`tableCell "colspan":2`, para("a|b")))), adf("codeBlock", words("```")), adf(`date "timestamp":"1"`))
	f.Add(`{"id":"1","key":"SHOP-1","fields":{"summary":"S","status":{"name":"Open"},"updated":"2026-01-02T03:04:05.000+0100","description":` +
		document + `,"comment":{"comments":[{"id":"2","author":"dev","body":"Done"}]}}}`)
	f.Fuzz(func(t *testing.T, reply string) {
		var read item
		if json.Unmarshal([]byte(reply), &read) != nil {
			return
		}
		issue := read.issue("site.example")
		if shown := issue.Title + issue.Status + markdown(read.Fields.Description) + plainText(read.Fields.Description); strings.ContainsAny(shown, "\x1b\r") || !utf8.ValidString(shown) {
			t.Errorf("shown as %q", shown)
		}
	})
}

func FuzzKeys(f *testing.F) {
	f.Add("fix/shop-12-total, see https://site.example/browse/SHOP-3?selectedIssue=SHOP-4 and UTF-8")
	keys := New(trackerkit.Options{})
	f.Fuzz(func(t *testing.T, words string) {
		for _, ref := range keys.Mentioned(task.Branch(words), words, words, tracker.Scope{}) {
			// A key goes into a query as it is.
			if strings.Trim(string(ref.Key), "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-") != "" {
				t.Errorf("%q gives the key %q", words, ref.Key)
			}
		}
	})
}
