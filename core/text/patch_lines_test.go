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
