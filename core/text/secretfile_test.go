package text_test

import (
	"strings"
	"testing"

	"pablo/core/text"
)

func TestFilesOfSecretsAreToldByTheirNames(t *testing.T) {
	t.Parallel()
	for names, want := range map[string]bool{
		".env .env.local api/.env.bak .ENV.production .env~ .envrc prod.env .env-staging":              true,
		"id_rsa keys/id_ed25519_work server.pem ca-key.pem config/master.key example.com.key a.p12":    true,
		"credentials.json credentials.json.bak .aws/credentials .netrc secrets.yml terraform.tfstate":  true,
		"env.local env.bak secret.yaml secrets.txt token.txt db-password.txt .token .kube/config":      true,
		"docs/id_rsa_howto.md app.env.rs i18n/en/credentials.json tokens.json bin/env env.yml":         false,
		".env.example .env.local.sample .env.dist example.env .env.d.ts vite.env.js .environment":      false,
		"id_rsa.pub fullchain.pem ca.pem public.key credentials.go secrets.example.yml .env/README.md": false,
	} {
		for name := range strings.FieldsSeq(names) {
			if text.MayBeSecret(name) != want {
				t.Errorf("%s: want %v", name, want)
			}
		}
	}
}

func TestOnlyKeysAndTokensCountAsASecretInSourceCode(t *testing.T) {
	t.Parallel()
	for content, want := range map[string]bool{
		key: true,
		`{"private_key": "` + strings.ReplaceAll(key, "\n", `\n`) + `"}`:            true,
		keyBegin + "\r\nc2hvcnQga2V5\r\n-----END PRIVATE KEY-----":                  true,
		keyBegin + "\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,0\n\n" + filler: true,
		"\xff\xfe" + strings.Join(strings.Split(token, ""), "\x00") + "\x00":        true, // UTF-16
		"const token = '" + token + "'":                                             true,
		`if strings.HasPrefix(pem, "` + keyBegin + `") {`:                           false,
		`password = "hunter2-for-tests"; url = "postgres://app:app@localhost/app"`:  false,
		"ghp_" + strings.Repeat("x", 36) + " AKIA" + "IOSFODNN7EXAMPLE":             false,
		".sk-fading-circle-before-animation {}":                                     false,
	} {
		if why := text.WhySecret("app.js", []byte(content)); (why != "") != want {
			t.Errorf("%q: got %q", content, why)
		}
	}
}

func TestAFileIsASecretByItsNameAndContent(t *testing.T) {
	t.Parallel()
	for name, content := range map[string]string{
		".env.local": "A=b", "env.local": "A=b", "env.bak": "A=b", "id_rsa": "", "tls.key": "0\x82\x00\x01",
		".npmrc": "//r.test/:_authToken=%", "aws.txt": "aws_secret_access_key = %", "prod.tfvars": `db_password = "%"`,
		"secrets.txt": "%", "secrets.yml": "mail: swordfish", "token.txt": "hunter2", "token.json": `{"scope":"all","refresh":"%"}`, ".envrc": "use flake\nexport MAIL=%",
		"secret.yaml": "data:\n  db: %", "k8s/db.yaml": "kind: Secret\ndata:\n  db: %", "auth.json": `{"r":{"username":"u","password":"%"}}`,
		".docker/config.json": `{"auths":{"r":{"auth":"%=="}}}`, "local.settings.json": `{"S":"AccountName=x;AccountKey=%;"}`,
		"db.txt": "postgres://app:pw@prod/app", "config/local.yml": "db_password: swordfish", "NOTES.md": "password: %",
		".env.example": "API_TOKEN=%", "pod.yaml": "- name: DB_PASSWORD\n  value: %",
	} {
		if text.WhySecret(name, []byte(strings.ReplaceAll(content, "%", "Qu7ince92x")+"\n")) == "" {
			t.Errorf("%s passes", name)
		}
	}
	for name, content := range map[string]string{
		"chart/templates/secrets.yaml": "apiVersion: v1\nkind: Secret\nmetadata:\n  name: shop-db\ntype: Opaque\ndata:\n  password: {{ .Values.p | b64enc }}",
		"i18n/de/credentials.json":     `{"title":"Zugang","password":"Kennwort"}`, "de.json": `{"password":"Kennwort"}`,
		"docs/id_rsa_howto.md": "password: hunter2", "app.env.rs": "fn x() {}", "jest.env.jsx": "x", "talk.key": "PK\x03\x04\x00",
		".envrc": "use flake\nexport GOFLAGS=-mod=mod", ".npmrc": "save-exact=true\n//r.test/:_authToken=${NPM_TOKEN}", "prod.tfvars": `region = "eu-west-1"`,
		"compose.yml": "POSTGRES_PASSWORD: postgres\nURL: postgres://shop:shop@db/shop\nTEST: mysql://u:plum@localhost/x",
		"values.yaml": "existingSecret: postgres-credentials", ".env.example": "API_TOKEN=your-token-here\nDB_PASSWORD=hunter2",
		"server.pem": "-----BEGIN CERTIFICATE-----\n" + filler, "package.json": `{"generate-password": "1.7.1"}`,
		"secrets.enc.yaml": "password: ENC[AES256_GCM,data:Qu7ince92x,type:str]", "service-account.json": `{"kind":"ServiceAccount"}`,
	} {
		if why := text.WhySecret(name, []byte(content+"\n")); why != "" {
			t.Errorf("%s %s", name, why)
		}
	}
}
