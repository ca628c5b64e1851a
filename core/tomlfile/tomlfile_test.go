package tomlfile

import (
	"slices"
	"testing"

	"github.com/BurntSushi/toml"
)

const sample = `[first] # a = [ in a comment
text = """
not = "a key"
"""
dotted.key = 'a = ['
list = [
  "one", # two,
  { inner = [1, 2] },
]
[[many]]
x = 1
[[many]]
x = 2
`

func TestValuesKnowTheirLine(t *testing.T) {
	t.Parallel()
	root, err := Parse("a.toml", "\ufeff"+sample)
	if err != nil {
		t.Fatal(err)
	}
	for key, want := range map[string][]int{"first": {1}, "first.dotted": {5}, "first.dotted.key": {5}, "first.list": {7, 8}, "many": {10, 12}} {
		n, _ := root.Find(key)
		var lines []int
		for _, item := range n.Items() {
			lines = append(lines, item.Place().Line)
		}
		if !slices.Equal(lines, want) {
			t.Errorf("%s is on lines %v, want %v", key, lines, want)
		}
	}
}

func FuzzScanFindsEveryKey(f *testing.F) {
	f.Add(sample)
	f.Fuzz(func(t *testing.T, content string) {
		content = "\n" + content
		var values map[string]any
		meta, err := toml.Decode(content, &values)
		if err != nil {
			return
		}
		if found := len(scan(content)); found != len(meta.Keys()) {
			t.Errorf("found %d keys of %d", found, len(meta.Keys()))
		}
	})
}
