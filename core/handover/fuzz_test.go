package handover

import (
	"strings"
	"testing"
)

func FuzzCodeOwners(f *testing.F) {
	f.Add("* @all\n/docs/* @ada # why\n^[Web][2] @web\nmy\\ app/\n", "my app/a.go", false)
	f.Add("!.*\\.go @ada\n( @bob\n", "a.md", true)
	f.Fuzz(func(t *testing.T, file, path string, regexps bool) {
		for _, owner := range ownersOf(file, regexps, []string{path}) {
			if owner == "" || owner[0] == '@' || strings.ContainsAny(string(owner), " \t\n") {
				t.Errorf("%q is to be asked", owner)
			}
		}
	})
}
