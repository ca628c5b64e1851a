package text_test

import (
	"strings"
	"testing"

	"pablo/core/text"
)

// Made-up secrets are put together here, so that no scanner takes this file for a leak.
var (
	filler   = strings.Repeat("x7", 20)
	token    = "ghp_" + filler
	keyBegin = "-----BEGIN " + "PRIVATE KEY-----"
	keyEnd   = "-----END PRIVATE KEY-----"
	key      = keyBegin + "\n" + filler + "\n" + filler + "\n" + keyEnd
)

func TestSecretsAreToldByTheirShape(t *testing.T) {
	t.Parallel()
	var shapes *text.Masker
	for _, secret := range []string{
		token, "github_pat_" + filler, "glpat-" + filler, "lin_api_" + filler, "npm_" + filler, "sk-ant-" + filler, "sk_live_" + filler,
		"xoxb-" + filler, "AKIA" + strings.Repeat("X7", 8), "AIza" + filler[:35], "eyJ" + filler + "." + filler + "." + filler,
		"gh\x1b[1mp_" + filler[:9] + "\x1b[0m" + filler,
	} {
		if got := shapes.Mask("use " + secret + " now"); got != "use [masked] now" {
			t.Errorf("%q: got %q", secret, got)
		}
	}
	for _, around := range []string{
		"Authorization: Basic %", `{"authorization": "token %"}`, "-H 'Bearer %'", `DB_PASSWORD="%"`,
		"postgres://app:%@db/app", "https://hooks.slack.com/services/%",
	} {
		if got := shapes.Mask(strings.ReplaceAll(around, "%", filler)); got != strings.ReplaceAll(around, "%", text.Masked) {
			t.Errorf("got %q", got)
		}
	}
	if got := shapes.Mask("a\n" + key + "\nb"); got != "a\n"+keyBegin+"[masked]\n"+keyEnd+"\nb" {
		t.Errorf("got %q", got)
	}
}

func TestOrdinaryTextIsLeftAlone(t *testing.T) {
	t.Parallel()
	const in = "task-analyst-reads-the-whole-issue " + "0123456789abcdef0123456789abcdef01234567 " +
		"http://localhost:3000/@me git@forge.test:acme/app MAX_TOKENS=4096 TOKEN=$TOKEN_FROM_CI true production"
	if got := text.NewMasker("PORT=3000\nUSE_TOKEN=true\nNODE_ENV=production\nEMPTY=\n# a remark").Mask(in); got != in {
		t.Errorf("got %q", got)
	}
}

var envFiles = []struct{ file, in, want string }{
	{"A=lemon-tree", "a lemon-tree, lemon-tree", "a [masked], [masked]"},
	{"\ufeffexport A = lemon-tree \r\nB=peach-tree\rC=1", "lemon-tree peach-tree", "[masked] [masked]"},
	{"A=lemon-tree # ripe\nB=peach-tree\t# ripe", "lemon-tree peach-tree ripe", "[masked] [masked] ripe"},
	{`A="lemon #tree" # ripe` + "\nB='peach\\tree'", `lemon #tree peach\tree`, "[masked] [masked]"},
	{`A="lemon\"tree"`, `lemon\"tree lemon"tree`, "[masked] [masked]"},
	{`A="lemon-tree\npeach-tree"`, "lemon-tree\npeach-tree", "[masked]\n[masked]"},
	{"A=\"lemon-tree\npeach \\\"tree\\\"\nplum-tree\"", "plum-tree lemon-tree", "[masked] [masked]"},
	{"A='left open\nB='lemon-tree'", "lemon-tree", "[masked]"},
	{"# OLD=lemon-tree", "lemon-tree", "[masked]"},
	{"DB_PASS=plum\nFRUIT=pear", "plum pear", "[masked] pear"},
	{"URL=postgres://app:plum@db/app", "bad password plum", "bad password [masked]"},
	{"A=lemon-tree\nB=tree-house\nC=lemon-tree-h", "lemon-tree-house", "[masked]"},
	{"A=" + token[:12], token, "[masked]"},
	{"A=\"" + keyBegin + "\nlemon-tree\"", key, "[masked][masked]\n" + keyEnd},
	{"DB_PASS=plum", "plumbing, plum", "plumbing, [masked]"},
	{"APP_NAME=storefront\nAPP_URL=http://localhost:3000\nDB_PASSWORD=secret", "storefront http://localhost:3000 secret", "storefront http://localhost:3000 secret"},
}

func TestTheValuesOfEnvFilesAreHidden(t *testing.T) {
	t.Parallel()
	for _, test := range envFiles {
		if got := text.NewMasker(test.file).Mask(test.in); got != test.want {
			t.Errorf("with %q: got %q, want %q", test.file, got, test.want)
		}
	}
}

func FuzzEnvFile(f *testing.F) {
	for _, test := range envFiles {
		f.Add(test.file, test.in)
	}
	f.Fuzz(func(t *testing.T, file, log string) {
		const secret = "quince-orchard"
		got := text.NewMasker(file + "\nLAST=" + secret + "\n" + file).Mask(log + "\n" + secret)
		if strings.Contains(got, secret) || got != text.Clean(got) {
			t.Errorf("got %q", got)
		}
	})
}
