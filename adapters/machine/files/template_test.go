package files_test

import (
	"testing"

	"pablo/adapters/machine/files"
)

func TestPullTemplate(t *testing.T) {
	t.Parallel()
	outside := fill(t, t.TempDir(), map[string]string{"pull_request_template.md": "private"})
	type tree = map[string]string
	for name, c := range map[string]struct {
		tree tree
		want string
	}{
		"none":               {tree{"README.md": "x"}, ""},
		".github first":      {tree{".github/PULL_REQUEST_TEMPLATE.md": "a", "pull_request_template.md": "b"}, "a"},
		"root before docs":   {tree{"Pull_Request_Template.TXT": "a", "docs/pull_request_template.md": "b"}, "a"},
		"no extension":       {tree{"Docs/PULL_REQUEST_TEMPLATE": "a"}, "a"},
		"a folder of one":    {tree{".github/PULL_REQUEST_TEMPLATE/fix.md": "a", ".github/PULL_REQUEST_TEMPLATE/.gitkeep": ""}, "a"},
		"a folder of two":    {tree{".github/PULL_REQUEST_TEMPLATE/a.md": "a", ".github/PULL_REQUEST_TEMPLATE/b.md": "b"}, ""},
		"file before folder": {tree{".github/PULL_REQUEST_TEMPLATE/a.md": "a", "docs/pull_request_template.md": "b"}, "b"},
		"BOM and CRLF":       {tree{"pull_request_template.md": "\xef\xbb\xbf# Why\r\n\r\n"}, "# Why\n\n"},
		"UTF-16":             {tree{"pull_request_template.md": "\xff\xfea\x00\r\x00\n\x00"}, "a\n"},
		"link to a document": {tree{".github/pull_request_template.md": "-> ../notes/pr.md", "notes/pr.md": "a"}, "a"},
		"link to a secret":   {tree{"pull_request_template.md": "-> .env", ".env": "private"}, ""},
		"link to outside":    {tree{"pull_request_template.md": "-> " + outside + "/pull_request_template.md"}, ""},
		"folder outside":     {tree{".github": "-> " + outside}, ""},
	} {
		got, err := files.New(t.TempDir()).PullTemplate(fill(t, t.TempDir(), c.tree))
		if got != c.want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, c.want)
		}
	}
}
