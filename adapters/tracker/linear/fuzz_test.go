package linear

import (
	"encoding/json"
	"strings"
	"testing"
)

func FuzzIssue(f *testing.F) {
	f.Add(`{"id":"1","identifier":"SHOP-1","url":"https://linear.app/acme/issue/SHOP-1/total","title":"Total","state":{"name":"Todo"},"labels":{"nodes":[{"name":"bug"}]},
"history":{"nodes":[{"botActor":{"name":"sync"},"toState":{"name":"Done"},"addedLabels":[{"name":"qa"}]}]}}`)
	f.Fuzz(func(t *testing.T, reply string) {
		var node issueNode
		if json.Unmarshal([]byte(reply), &node) != nil || !node.whole() {
			return
		}
		issue := node.issue("")
		shown := issue.Title + issue.Status + issue.URL + strings.Join(issue.Labels, "")
		for _, change := range node.History.Nodes {
			for _, signal := range change.signals() {
				shown += signal.Text + string(signal.Author.Login)
			}
		}
		if strings.ContainsAny(shown, "\x1b\r\n") || !strings.HasPrefix(issue.URL, "https://"+webHost+"/") {
			t.Errorf("accepted as %+v", issue)
		}
	})
}

func FuzzDotenv(f *testing.F) {
	f.Add("# a\nexport A = b # c\nB=${A:-d}", "lin_api_$A#x")
	f.Fuzz(func(t *testing.T, others, value string) {
		if strings.ContainsAny(value, "'\n") || len(others) > 200 { // a value may double with each line
			return
		}
		if got := parseDotenv(others + "\nLINEAR_API_KEY='" + value + "'\n")["LINEAR_API_KEY"]; got != value {
			t.Errorf("%q is read as %q", value, got)
		}
	})
}
