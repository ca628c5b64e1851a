package text

import (
	"path"
	"slices"
	"strings"
	"unicode"
)

// fileKind is what a file's name says of its content.
type fileKind int

const (
	anyFile fileKind = iota
	// loginFile is a tool's settings, among which it keeps a login.
	loginFile
	// suspectFile is named after secrets, as a template or a translation may be too.
	suspectFile
	secretFile
)

// These are patterns for path.Match.
var (
	secretNames = strings.Fields(`id_rsa* id_dsa* id_ecdsa* id_ed25519* *.p8 *.p12 *.pfx *.ppk *.jks *.keystore *.kdbx master.key client_secret*.json
		.secrets .dev.vars [._]netrc .pgpass .git-credentials .htpasswd .vault-token .vault[-_]pass* *.tfstate *.tfstate.backup`)
	suspectNames = strings.Fields(`*.pem *.key service[-_]account*.json serviceaccountkey.json kubeconfig *.kubeconfig .envrc* *.env.sh .pypirc .s3cfg`)
	loginNames   = strings.Fields(`.npmrc .yarnrc* *.tfvars *.tfvars.json auth.json local.settings.json .dockercfg .my.cnf`)
	// dataEndings are those of files that a word such as "secret" makes suspect.
	dataEndings   = []string{"", ".txt", ".json", ".yml", ".yaml", ".toml", ".ini", ".properties", ".conf", ".cfg", ".csv"}
	proseEndings  = strings.Fields(`.md .mdx .rst .adoc .html .po .snap .lock`)
	sourceEndings = strings.Fields(`.c .cc .cjs .clj .cpp .cs .css .cts .dart .erl .ex .exs .go .h .hpp .hs .java .js .jsx .kt .kts .lua .m .mjs .mts .php .pl
		.py .rb .rs .scala .scss .svelte .swift .ts .tsx .vue .zig`)
)

func kindOfFile(name string) fileKind {
	base := fileName(name)
	if isWritten(base) {
		return anyFile
	}
	ending := path.Ext(base)
	isKey := ending == ".pem" || ending == ".key"
	words := wordsOf(strings.TrimSuffix(base, ending))
	if len(words) == 0 { // .token
		words, ending = wordsOf(base), ""
	}
	switch {
	case isSample(base), ending == ".pub":
		return anyFile
	case isKey && !hasWord(base, "private", "priv") && hasWord(base, "public", "pub", "pubkey"):
		return anyFile
	case isKey && !hasWord(base, "key", "privkey") && hasWord(base, "cert", "certs", "certificate", "crt", "ca", "cacert", "chain", "fullchain"):
		return anyFile
	case matchesAny(base, secretNames):
		return secretFile
	case matchesAny(base, suspectNames), strings.HasSuffix("/"+name, "/.kube/config"):
		return suspectFile
	case EnvFile(name):
		return secretFile
	case isTranslation(name), strings.Contains(name, ".github/"), strings.Contains(name, ".gitea/"), strings.Contains(name, ".forgejo/"):
		return anyFile
	case slices.Contains(dataEndings, ending) && slices.ContainsFunc(words, func(word string) bool {
		return isAny(word, "secret", "secrets", "credentials", "creds", "token", "password", "passwords", "apikey")
	}):
		return suspectFile
	case matchesAny(base, loginNames), strings.HasSuffix(name, ".docker/config.json"):
		return loginFile
	}
	return anyFile
}

func matchesAny(base string, patterns []string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		// Every name in a worktree comes here, and its first or last letter rules out most patterns.
		first, last := pattern[:1], pattern[len(pattern)-1:]
		if first != "*" && first != "[" && !strings.HasPrefix(base, first) || last != "*" && last != "]" && !strings.HasSuffix(base, last) {
			return false
		}
		matched, _ := path.Match(pattern, base) // the patterns are valid
		return matched
	})
}

// MayBeSecret reports whether a path in a repository is named like a file of secrets, or like a backup of one.
func MayBeSecret(name string) bool { return kindOfFile(name) >= suspectFile }

// envWithoutDot is env.local and its like. A bare env is a program or a folder.
var envWithoutDot = Pattern(`^env[._-](?:local|dev|development|prod|production|staging|test|secrets?|backup|bak|old|orig|save)\b`)

// EnvFile reports whether a path is named like a .env file that holds real values.
func EnvFile(name string) bool {
	base := fileName(name)
	if !strings.Contains(base, "env") {
		return false
	}
	named := strings.HasPrefix(base, ".env") && hasWord(base, "env", "envrc") || strings.Contains(base+".", ".env.") ||
		envWithoutDot().MatchString(strings.ToLower(path.Base(name)))
	return named && !isWritten(base) && !isSample(base)
}

func isSource(base string) bool { return slices.Contains(sourceEndings, path.Ext(base)) }

// isWritten is true of source code and prose.
func isWritten(base string) bool {
	return isSource(base) || slices.Contains(proseEndings, path.Ext(base))
}

func isTranslation(name string) bool {
	return strings.Contains(name, "i18n") || strings.Contains(name, "l10n") || hasWord(path.Dir(name), "locale", "locales", "lang", "translations")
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

func wordsOf(name string) []string {
	return strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) })
}

func hasWord(name string, words ...string) bool {
	return slices.ContainsFunc(wordsOf(name), func(part string) bool { return slices.Contains(words, part) })
}
