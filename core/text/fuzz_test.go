package text_test

import (
	"io"
	"strings"
	"testing"

	"pablo/core/text"
)

func FuzzPatchHidesAKnownSecret(f *testing.F) {
	f.Add(".env", "+KEY=a%41\\u0041\n-password: \"x y\"\n\\ No newline at end of file")
	f.Add("k8s/db.yaml", " kind: Secret\n+  name: {{ a }}\n@@ -1 +1 @@ the token is 9f86d081884c7d65")
	f.Fuzz(func(t *testing.T, path, lines string) {
		const secret = "quince-orchard"
		var shown strings.Builder
		w := text.NewMasker("DB_PASSWORD=" + secret).PatchWriter(&shown)
		_, _ = io.WriteString(w, "diff --git a/a b/a\n+++ b/"+path+"\n@@ -1 +1 @@\n"+lines+"\n+"+secret+"\n")
		if err := w.Close(); err != nil || strings.Contains(shown.String(), secret) {
			t.Errorf("it shows %q: %v", shown.String(), err)
		}
		text.WhySecret(path, []byte(lines))
	})
}
