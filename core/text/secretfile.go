package text

import (
	"path"
	"slices"
	"strings"
	"unicode"
)

// secretNames are the files in which tools keep their credentials, as patterns for path.Match.
var secretNames = []string{
	"id_rsa*", "id_dsa*", "id_ecdsa*", "id_ed25519*", "*.pem", "*.key", "*.p8", "*.p12", "*.pfx", "*.ppk", "*.jks", "*.keystore", "*.kdbx",
	"credentials", "credentials.json", "*[-_.]credentials.json", "credentials.toml", "credentials.y*ml", "client_secret*.json",
	"service[-_]account*.json", "serviceaccountkey.json", "secrets.json", "secrets.toml", "secrets.y*ml", ".secrets", ".dev.vars",
	"[._]netrc", ".pgpass", ".pypirc", ".git-credentials", ".htpasswd", ".s3cfg", ".vault-token", ".vault[-_]pass*", "kubeconfig", "*.kubeconfig",
	"*.tfstate", "*.tfstate.backup",
}

// SecretFile reports whether a path in a repository is named like a file of secrets, or like a backup of one.
func SecretFile(name string) bool {
	base := fileName(name)
	isKey := slices.Contains([]string{".pem", ".key"}, path.Ext(base))
	switch {
	case isSample(base), strings.HasSuffix(base, ".pub"):
		return false
	case isKey && !hasWord(base, "private", "priv") && hasWord(base, "public", "pub", "pubkey"):
		return false
	case isKey && !hasWord(base, "key", "privkey") && hasWord(base, "cert", "certs", "certificate", "crt", "ca", "cacert", "chain", "fullchain"):
		return false
	}
	return EnvFile(name) || slices.ContainsFunc(secretNames, func(pattern string) bool {
		matched, _ := path.Match(pattern, base) // the patterns are valid
		return matched
	})
}

// EnvFile reports whether a path is named like a .env file that holds real values.
func EnvFile(name string) bool {
	base := fileName(name)
	if !strings.Contains(base, ".env") {
		return false
	}
	isSource := slices.Contains([]string{".js", ".mjs", ".cjs", ".ts", ".tsx", ".py", ".rb", ".go", ".md"}, path.Ext(base))
	named := strings.HasPrefix(base, ".env") && hasWord(base, "env", "envrc") || strings.Contains(base+".", ".env.")
	return named && !isSource && !isSample(base)
}

// fileName is the last part of a path, in lower case and without the ending of a backup.
func fileName(name string) string {
	base := strings.ToLower(path.Base(name))
	for _, ending := range []string{"~", ".bak", ".old", ".orig", ".save"} {
		base = strings.TrimSuffix(base, ending)
	}
	return base
}

func isSample(base string) bool {
	// A key may be named after example.com.
	return hasWord(strings.ReplaceAll(base, "example.com", ""), "example", "sample", "template", "tmpl", "tpl", "dist", "defaults", "schema")
}

func hasWord(name string, words ...string) bool {
	parts := strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) })
	return slices.ContainsFunc(parts, func(part string) bool { return slices.Contains(words, part) })
}

// keyWithBody tells a private key from code that only names its first line.
var keyWithBody = newShape(`-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:\s|\\[nr]|["',+]|[\w-]+: .*)*([A-Za-z0-9+/=]{40}|[A-Za-z0-9+/=]{8,}(?:\s|\\[nr])+-----END )`)

var placeholder = lazily(`(?i)example|your[-_]|x{8}|0{12}`)

// HoldsSecret reports whether content has a private key, or a token in a shape that nothing else has.
func HoldsSecret(content []byte) bool {
	s := string(content)
	found := allShapes().find(nil, s, len(tokens))
	if strings.Contains(s, "PRIVATE KEY") {
		found = keyWithBody.find(found, s)
	}
	return slices.ContainsFunc(found, func(secret span) bool { return !placeholder().MatchString(s[secret.start:secret.end]) })
}
