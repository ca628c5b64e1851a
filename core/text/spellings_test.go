package text_test

import (
	"io"
	"strings"
	"testing"

	"pablo/core/text"
)

func TestASecretIsToldByItsName(t *testing.T) {
	t.Parallel()
	anyValue := []string{
		"DB_PASSWORD=%", "export MAIL_PASS='%'", "DB_PASSWORD: %", "-DB_PASSWORD = %", "  password: %", `{"password": "%", "user": "me"}`, `{\"clientSecret\":\"%\"}`,
		"Server=db;User Id=sa;Password=%;Encrypt=true", "GET /items?access_token=%&page=2", "x-api-key: %", "psql --password=% -h db", "deploy --api-key %",
		"aws_secret_access_key = %", "'password' => '%',", `password := "%"`, "<password>%</password>", "java -Ddb.password=%", "//npm.test/:_authToken=%",
		"curl -u me:% https://a.test", "mysql -u root -p% shop", "docker login -u me -p % registry.test", "machine a.test login me password %",
		"redis://:%@cache:6379", "CREATE USER app PASSWORD '%';", "GITHUB_TOKEN=%", `env["API_KEY"] = "%"`, "PGPASSWORD=% psql", "level=error password=% user=me", "ENV DB_PASSWORD %", "--token=%",
		`{"summary": "Set password: '%", "changed": []}`, `{"name":"DB_PASSWORD","value":"%"}`, "- name: DB_PASSWORD\n  value: %", `<add key="Password" value="%"/>`,
		"dial app:%@tcp(db:3306)/shop", "DB_PW=%", "keytool -storepass % -list", "openssl rsa -passin pass:%", "define('DB_PASSWORD', '%');",
	}
	random := []string{"token: %", "token=% user=me", `"auth": "%"`, "?sv=1&sig=%", "STRIPE_SECRET_LIVE=%", "secret_key_base: %", "APP_KEY=%", "Pwd=%;", "Set-Cookie: session=%; Path=/",
		"GET /maps?key=%&q=1", "Authorization: ApiKey %", "client-key-data: %", "STORAGE_KEY=%"}
	check := func(spellings []string, values ...string) {
		for _, spelling := range spellings {
			for _, value := range values {
				in := strings.ReplaceAll(spelling, "%", value)
				if got := text.NewMasker().Mask(in); got != strings.ReplaceAll(spelling, "%", text.Masked) {
					t.Errorf("%s: got %s", in, got)
				}
				var streamed strings.Builder
				pour(t, text.NewMasker().Writer(&streamed), in, 7)
				if strings.Contains(streamed.String(), value) {
					t.Errorf("%s: a stream gives %s", in, &streamed)
				}
			}
		}
	}
	check(anyValue, "QUINCE07orchard", "quince-orchard-9", "quinceorchard", "Xy$9q@r!ch#rd", "hunter22", strings.Repeat("aB3+", 100))
	check([]string{"DB_PASSWORD=%"}, "quince.orchard", "ab3(x9!k", "{quince07", "(Qu7ince92x", "<quince07")
	check([]string{"postgres://app:%@db/app"}, "Qu7/ince92x")
	check([]string{"  password: %"}, "swordfish")
	check([]string{" - name: DB_PASSWORD\n-  value: %\n+  value: %"}, "Qu7ince92x")
	check([]string{"DB_PASSWORD: %", "password: %"}, "Quince.Orchard42", "QuinceOrchardGate", "quince_orchard")
	check(random, "QUINCE07orchard", "qWnCeoRcHaRdGaTeXy", "9f86d081884c7d659a2feaa0c55ad015", "cXVpbmNlOm9yY2hhcmQ=")
	check([]string{"DB_PASSWORD: %", "DB_PASSWORD=%", "  password: %"}, "Pass(word9x", "Pass[quince", "Pass{word9x", "Pass<word9x", "Pass(word)9x")
	check([]string{"DB_PASSWORD: %"}, "Pass.word9x")
	check([]string{"secret_key: %", "  api_key: % # live", "clientSecret: %", "password: %"}, "quince", "swordfish", "mysecretvalue", "my-secret-quince", "quince_orchard")
	check([]string{"Using token %", "using API key '%'.", "Your access token is %", "GITHUB_TOKEN %", "with secret (%) for me"}, "9f86d081884c7d659a2feaa0c55ad015", "qWnCeoRcHaRdGaTeXy")
	check([]string{"Logging in with password %", "The password is %."}, "hunter22")
	check([]string{`password = "%"`, "DB_PASSWORD='%'"}, "correct horse battery staple", "12345678", "supersecret")
}

func TestAnEscapedSecretIsMasked(t *testing.T) {
	t.Parallel()
	masker := text.NewMasker("DB_PASSWORD=qu/ince@07x\n")
	for _, spelling := range [][3]string{
		{"GET /in?next=%2Fa%3Fpassword%3D", "hunter22", "%26user%3Dme 200"},
		{"next=%252Fa%253Fapi_key%253D", "hunter22", ""},
		{"body=%7B%22password%22%3A%22", "hunter%2422", "%22%7D"},
		{"url=postgres%3A%2F%2Fapp%3A", "hunter22", "%40db"},
		{`{"url":"/a?b=1\u0026password\u003d`, "hunter22", `"}`},
		{"sent ", "qu%2Fince%4007x", " twice"},
	} {
		if got, want := masker.Mask(strings.Join(spelling[:], "")), spelling[0]+text.Masked+spelling[2]; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

const codeAndErrors = `password = request.form["password"]
token = lexer.next()
this.secret = toUint8Array(secret);
echo "API_TOKEN=" >> "$GITHUB_ENV"
const apiKey = process.env.API_KEY;
	Password: cfg.Password,
	Token:    oauth2.Token{AccessToken: accessToken},
connect(user=user, password=db_password, token=token2)
SECRET_KEY = os.environ["SECRET_KEY"]
API_KEY=settings.API_KEY,
  password: string;
  secret: Optional[str] = None
if password == other || token != expected {
const PASSWORD_FIELD = "user_password"
const ACCESS_TOKEN = "access_token"
"password": "Password is required",
fmt.Printf("password: %s, token: %q", a, b)
print("password: " + masked + "!")
token: ${{ secrets.GITHUB_TOKEN }}
DB_PASSWORD=$DB_PASSWORD GH_TOKEN=*** PASSWORD_FILE=/run/secrets/db PWD=/home/me/app2
id-token: write
url = f"postgres://{user}:{password}@db/app"
SyntaxError: Unexpected token: identifier
error: invalid token: expired at 12:30
error: reading password: permission denied
FATAL: password authentication failed for user "app"
--- PASS: TestRefresh2 (0.01s)
tests/test_auth.py::test_token::case1 PASSED
src/token:1234567:12: undefined
max_tokens: 4096, eos_token: "<|end2|>", cache key: linux-x64-9f86d081
curl https://build-utils.test:8443/health
docker login --password-stdin registry.test
pem.replace("-----BEGIN ` + `PRIVATE KEY-----", "").replace("-----END PRIVATE KEY-----", "")
"generate-password": "1.7.1",
STORAGE_KEY = 'cart-items-v2'
self.password = credentials
cannot read password: timeout
existingSecret: postgres-credentials
{"name":"LOG_LEVEL","value":"verbose2"}
require("API_KEY", "DB_HOST")
GET https://registry.test:443/a/b@sha256 /list?key=created_at
<Login password={form.password2} />
  secret: my-app-tls
mysql -protocol=tcp -h db
docker run --name mysql -p3306:3306
  secretKey: secret-key
  password: map[string]string
  password: decrypt(
Unexpected token ILLEGAL_CHARACTER_IN_SOURCE at 9f86d081884c7d659a2feaa0c55ad015
Restored cache key linux-x64-9f86d081884c7d659a2feaa0c55ad015
secret "default-token-x7k2p" not found, and the password is required
GET /login?next=%2Freset%3Fpassword%3D%26user%3Dme took 100%
.sk-fading-circle-before-animation {}
`

func TestCodeAndErrorsAboutSecretsAreLeftAlone(t *testing.T) {
	t.Parallel()
	for line := range strings.Lines(codeAndErrors) {
		if got := text.NewMasker().Mask(line); got != line {
			t.Errorf("got %s", got)
		}
	}
}

func BenchmarkMask(b *testing.B) {
	for name, unit := range map[string]string{
		"log": "2030-03-04T12:00:00.1Z tests/test_orders.py::test_export PASSED [ 12%]\n   Compiling serde v1.0.2\n", "code": codeAndErrors, "names": "token=a(",
		"secrets": "export GH_TOKEN=ghp_" + strings.Repeat("a1B2", 9) + " password=hunter22\nAuthorization: Bearer " + strings.Repeat("c3D4", 9) + "\nurl: postgres://app:Qu7ince92x@db/app\n",
	} {
		b.Run(name, func(b *testing.B) {
			in := strings.Repeat(unit, 1<<20/len(unit))
			b.SetBytes(int64(len(in)))
			for b.Loop() {
				if _, err := io.WriteString(text.NewMasker().Writer(io.Discard), in); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
