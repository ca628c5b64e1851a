package catalog

import (
	"strings"
	"testing"

	"pablo/core/forge"
	"pablo/core/task"
)

func TestALoginOutranksTheLookOfAName(t *testing.T) {
	c := Catalog{Forges: []Forge{
		{Name: "hub", PublicHost: "hub.com"},
		{Name: "lab", PublicHost: "lab.com", Likely: func(host task.Host) bool { return strings.Contains(string(host), "lab") }},
		{Name: "tea", Sites: func() []forge.Site { return []forge.Site{{Host: "homelab:3000"}, {Host: "hub.com"}} }},
	}}
	for host, want := range map[task.Host]task.Forge{"hub.com": "hub", "LAB.com": "lab", "homelab:3000": "tea", "homelab": "lab", "example.com": "hub", "": "hub"} {
		if got := c.ForgeAt(host); got != want {
			t.Errorf("%q is %s, want %s", host, got, want)
		}
	}
	if got := forge.Finder(c.ForgeAt).Kind("hub", "homelab:3000"); got != "hub" {
		t.Errorf("the forge that is named gives way to %s", got)
	}
}
