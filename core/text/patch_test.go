package text_test

import (
	"strings"
	"testing"

	"pablo/core/text"
)

func TestAPatchShowsOnlyTheNamesInAFileOfSecrets(t *testing.T) {
	t.Parallel()
	header := func(from, to string) string {
		return "diff --git " + from + " " + to + "\n--- " + from + "\t\n+++ " + to + "\t\n"
	}
	code := header("a/main.go", "b/main.go") + "@@ -1 +1 @@ func main() {\n--- a/.env\n+fruit = plum\n"
	var in, want string
	for _, names := range [][2]string{{"/dev/null", "b/my api/.env.local"}, {`"a/tab\t/credentials.json"`, "b/renamed.txt"}} {
		in += header(names[0], names[1]) + "@@ -4 +4 @@ PIN=plum\n-PIN=plum\n+  \"pin\": \"plum\"\n+cGx1bQ==\r\n+\n " + strings.Repeat("plum ", 30_000) + "\n" + code
		want += header(names[0], names[1]) + "@@ -4 +4 @@\n-PIN=[masked]\n+  \"pin\": [masked]\n+[masked]\n+\n [masked]\n" + code
	}
	var out strings.Builder
	pour(t, text.NewMasker().PatchWriter(&out), in, 4096)
	if out.String() != want {
		t.Errorf("got %.2000s", out.String())
	}
}

func TestAPatchHidesTheDataOfAKubernetesSecret(t *testing.T) {
	t.Parallel()
	const start = "diff --git a/db.yaml b/db.yaml\n+++ b/db.yaml\n@@ -0,0 +1,4 @@\n+kind: Secret\n+  user: {{ .Values.user }}\n+  db: "
	var out strings.Builder
	pour(t, text.NewMasker().PatchWriter(&out), start+"cGx1bQ==\n", 4096)
	if out.String() != start+"[masked]\n" {
		t.Errorf("got %s", &out)
	}
}
