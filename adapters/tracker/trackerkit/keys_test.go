package trackerkit_test

import (
	"net/url"
	"path"
	"strings"
	"testing"

	"pablo/adapters/tracker/trackerkit"
	"pablo/core/task"
	"pablo/core/tracker"
)

func TestMentioned(t *testing.T) {
	t.Parallel()
	keys := trackerkit.Keys{Locate: func(address *url.URL) (string, []string) {
		if address.Host != "tickets.example" {
			return "", nil
		}
		return address.Host, []string{path.Base(address.Path)}
	}}
	for _, c := range []struct{ keys, branch, title, body, want string }{
		{"SHOP", "dev/shop-12-round", "SHOP-13: round", "After shop-14 and SHOP-12.", "SHOP-12 SHOP-13 SHOP-14"},
		{"SHOP", "fix_shop-12_round", "[SHOP-13]", "", "SHOP-12 SHOP-13"},
		{"MY_APP B2B", "my_app-3", "B2B-4 and OPS-5", "", "MY_APP-3 B2B-4"},
		{"SHOP", "workshop-12", "SHOP-1.2, SHOP-3x and SHOP-0", "", ""},
		{"SHOP", "", "", "<!-- such as SHOP-1 -->\n```\nSHOP-2\n```\n`SHOP-3`", "SHOP-3"},
		{"SHOP", "", "", "See [it](https://tickets.example/SHOP-4), https://tickets.example/OPS-5. Not https://ci.example/SHOP-6.", "SHOP-4"},
		{"", "dev/eng-12-step-2", "Use UTF-8 and SHA-256 in step-3 of OPS-5", "", "ENG-12 OPS-5"},
		{"", "release-2024", "", "", ""},
	} {
		var got []string
		for _, ref := range keys.Mentioned(task.Branch(c.branch), c.title, c.body, tracker.Scope{Keys: strings.Fields(c.keys)}) {
			got = append(got, string(ref.Key))
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%+v mentions %v", c, got)
		}
	}
}
