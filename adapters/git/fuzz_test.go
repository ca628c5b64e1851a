package git

import (
	"slices"
	"strings"
	"testing"

	"pablo/core/git"
)

func FuzzRemoteURL(f *testing.F) {
	for _, seed := range []string{"git@github.com:acme/app.git", "https://dev:secret@git.example.com:8443/acme/app/", "ssh://work/acme/app", "../app", "-oX:a/b"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, url string) {
		at, ok := parseAddress(url)
		if !ok {
			return
		}
		// The parts become arguments of ssh and gh.
		if strings.HasPrefix(at.host, "-") || strings.ContainsFunc(at.host+strings.ReplaceAll(at.path, "/", ""), func(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune("/:@", r) }) {
			t.Errorf("%q is read as %+v", url, at)
		}
	})
}

func FuzzStatus(f *testing.F) {
	f.Add("# branch.oid abc\x00# branch.head main\x002 R. N... 100644 100644 100644 a b R100 new\x00old\x00u UU\x00? x\x00? x\x00", "a b\n? c")
	f.Fuzz(func(t *testing.T, out, path string) {
		parseStatus(records(out))
		if strings.Contains(path, "\x00") {
			return
		}
		changes := parseStatus(records("1 .M N... 100644 100644 100644 a b " + path + "\x00")).Changes
		if !slices.Equal(changes, []git.Change{{Path: path, Kind: git.Modified}}) {
			t.Errorf("%q is read as %v", path, changes)
		}
	})
}

func FuzzWorktreeList(f *testing.F) {
	f.Add("HEAD 0000\x00branch refs/heads/a\x00locked why\x00bare", "/a b\nbare")
	f.Fuzz(func(t *testing.T, block, path string) {
		parseRegistration(block)
		if r := parseRegistration("worktree " + path + "\x00detached"); !strings.Contains(path, "\x00") && r != (registration{Worktree: git.Worktree{Path: path}, detached: true}) {
			t.Errorf("%q is read as %+v", path, r)
		}
	})
}

func FuzzAuthor(f *testing.F) {
	f.Add("Ann Lee", "ann@example.com", "Bob <bob@example.com>", "Mend <it>\x1f")
	f.Fuzz(func(t *testing.T, name, address, coAuthors, subject string) {
		if strings.ContainsAny(name+address, "<>\n\x1f") || strings.Contains(coAuthors, "\x1f") { // git takes the first three out of a name
			return
		}
		got := authored(name + " <" + address + ">\x1f" + coAuthors + "\x1f" + subject + "\n")
		if got.By.Name != strings.TrimSpace(name) || got.By.Email != address || got.CoAuthored != (coAuthors != "") || got.Subject != strings.TrimSpace(subject) {
			t.Errorf("it is read as %+v", got)
		}
	})
}
