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
		"glpat-" + filler + ".01.1a2b3c4d5", "glcbt-" + filler, "gloas-" + filler, "glrtr-" + filler, "glagent-" + filler, "GR1348941" + filler,
		"xoxb-" + filler, "sqp_" + filler, "AKIA" + strings.Repeat("X7", 8), "AIza" + filler[:35], "eyJ" + filler + "." + filler + "." + filler,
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
	{"A_SECRET=lemon-tree", "a lemon-tree, lemon-tree", "a [masked], [masked]"},
	{"\ufeffexport A_SECRET = lemon-tree \r\nB_SECRET=peach-tree\rC_SECRET=1", "lemon-tree peach-tree", "[masked] [masked]"},
	{"A_SECRET=lemon-tree # ripe\nB_SECRET=peach-tree\t# ripe", "lemon-tree peach-tree ripe", "[masked] [masked] ripe"},
	{`A_SECRET="lemon #tree" # ripe` + "\nB_SECRET='peach\\tree'", `lemon #tree peach\tree`, "[masked] [masked]"},
	{`A_SECRET="lemon\"tree"`, `lemon\"tree lemon"tree`, "[masked] [masked]"},
	{`A_SECRET="lemon-tree\npeach-tree"`, "lemon-tree\npeach-tree", "[masked]\n[masked]"},
	{"A_SECRET=\"lemon-tree\npeach \\\"tree\\\"\nplum-tree\"", "plum-tree lemon-tree", "[masked] [masked]"},
	{"A_SECRET='left open\nB_SECRET='lemon-tree'", "lemon-tree", "[masked]"},
	{"# OLD_SECRET=lemon-tree", "lemon-tree", "[masked]"},
	{"DB_PASS=plum\nFRUIT=pear", "plum pear", "[masked] pear"},
	{"URL=postgres://app:plum@db/app", "bad password plum", "bad password [masked]"},
	{"A_SECRET=lemon-tree\nB_SECRET=tree-house\nC_SECRET=lemon-tree-h", "lemon-tree-house", "[masked]"},
	{"A_SECRET=" + token[:12], token, "[masked]"},
	{"A_SECRET=\"" + keyBegin + "\nlemon-tree\"", key, "[masked][masked]\n" + keyEnd},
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

func TestOnlyWhatCouldBeASecretIsHiddenOfAnEnvFile(t *testing.T) {
	t.Parallel()
	for settings, hidden := range map[string]bool{
		`DJANGO_SETTINGS_MODULE=config.settings.local PYTHONPATH=src/payments SORT_KEY=name SORT_KEY=created_at QUEUE=payments POSTGRES_USER=storefront
		CACHE_STORE=database KEYCLOAK_REALM=shop TOKEN_TTL=3600 AWS_REGION=ap-southeast-2 WHERE=eu-west-1 API_URL=https://api.stripe.com NODE=20.11.1
		STRIPE=https://api.stripe.com/v1 LOG_FORMAT=combined MODEL=gpt-4o-mini MAIL_FROM=shop@acme.test WORKER=payment-events AUTH_DOMAIN=login.acme.test`: false,
		`MAIL=zebra7Hq7madeup MAIL=correct-horse-9 MAIL=correct-horse-battery MAIL=Sun$hine! DBPASS=plum db_pass=plum PAY_KEY=lemon-tree JWTKEY=lemontree
		STORAGE_KEY=Qu7ince92x CLIENT_ID=9f86d081-884c-7d65-9a2f-eaa0c55ad015 HOOK_URL=https://a.test/hook/Qu7ince92x SALT=lemontree CARD_PIN=4821`: true,
	} {
		for setting := range strings.FieldsSeq(settings) {
			_, value, _ := strings.Cut(setting, "=")
			if got := text.NewMasker(setting).Mask(value); (got == text.Masked) != hidden {
				t.Errorf("%s: got %s", setting, got)
			}
		}
	}
}

func FuzzEnvFile(f *testing.F) {
	for _, test := range envFiles {
		f.Add(test.file, test.in)
	}
	f.Fuzz(func(t *testing.T, file, log string) {
		const secret = "quince-orchard"
		got := text.NewMasker(file + "\nLAST_SECRET=" + secret + "\n" + file).Mask(log + "\n" + secret)
		if strings.Contains(got, secret) || got != text.Clean(got) {
			t.Errorf("got %q", got)
		}
	})
}
