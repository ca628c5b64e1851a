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
		".env.example .env.local.sample .env.dist example.env .env.d.ts vite.env.js .environment":      false,
		"id_rsa.pub fullchain.pem ca.pem public.key credentials.go secrets.example.yml .env/README.md": false,
	} {
		for name := range strings.FieldsSeq(names) {
			if text.SecretFile(name) != want {
				t.Errorf("%s: want %v", name, want)
			}
		}
	}
}

func TestOnlyKeysAndTokensCountAsASecretInAFile(t *testing.T) {
	t.Parallel()
	for content, want := range map[string]bool{
		key: true,
		`{"private_key": "` + strings.ReplaceAll(key, "\n", `\n`) + `"}`:            true,
		keyBegin + "\r\nc2hvcnQga2V5\r\n-----END PRIVATE KEY-----":                  true,
		keyBegin + "\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,0\n\n" + filler: true,
		"const token = '" + token + "'":                                             true,
		`if strings.HasPrefix(pem, "` + keyBegin + `") {`:                           false,
		`password = "hunter2-for-tests"; url = "postgres://app:app@localhost/app"`:  false,
		"ghp_" + strings.Repeat("x", 36) + " AKIA" + "IOSFODNN7EXAMPLE":             false,
		".sk-fading-circle-before-animation {}":                                     false,
	} {
		if text.HoldsSecret([]byte(content)) != want {
			t.Errorf("%q: want %v", content, want)
		}
	}
}
