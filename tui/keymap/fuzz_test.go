package keymap

import "testing"

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"x", " ", "ALT+Space", "ctrl+n", "f2", "alt+é", "alt+"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, written string) {
		key, known := Parse(written)
		if again, knownAgain := Parse(Name(key)); known && (!knownAgain || Name(again) != Name(key)) {
			t.Errorf("%q is named %q, which reads as %q", written, Name(key), Name(again))
		}
	})
}
