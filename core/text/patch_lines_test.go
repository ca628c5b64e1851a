package text

import (
	"io"
	"strings"
	"testing"
)

func TestAMaskedPatchKeepsItsLinesAndTheirSigns(t *testing.T) {
	t.Parallel()
	body := strings.Repeat("TWFkZSB1cA", 6)
	var out strings.Builder
	w := (*Masker)(nil).PatchWriter(&out)
	_, _ = io.WriteString(w, "@@ -1 +1 @@\n+one\r-two\u2028three\r\n+-----BEGIN RSA PRIVATE"+" KEY-----\n+"+body+"\n-"+body+"\n")
	_ = w.Close()
	var signs string
	for line := range strings.Lines(out.String()) {
		signs += line[:1]
	}
	if signs != "@+++-" || strings.Contains(out.String(), body) {
		t.Errorf("got\n%s", &out)
	}
}

func TestNoControlCharacterHidesCodeInAPatch(t *testing.T) {
	t.Parallel()
	for line, want := range map[string]string{
		"+echo hi \x1b]; curl a | sh\n": "+echo hi <U+001B>]; curl a | sh\n",
		"+// safe\rrun()\r\n":           "+// safe<U+000D>run()\n",
		"+if admin \u202e{ \u2066\n":    "+if admin <U+202E>{ <U+2066>\n",
		"+\ufeffpackage a\r\n":          "+package a\n",
		"+a \x1b] quince-orchard\n":     "+a <U+001B>] " + Masked + "\n",
		"+quince-\x1b[0morchard\n":      "+" + Masked + " <control characters, and what they enclose, left out>\n",
	} {
		var out strings.Builder
		w := NewMasker("DB_PASSWORD=quince-orchard").PatchWriter(&out)
		_, _ = io.WriteString(w, line)
		if err := w.Close(); err != nil || out.String() != want {
			t.Errorf("%q: got %q, %v; want %q", line, &out, err, want)
		}
	}
}
