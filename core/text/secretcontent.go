package text

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// WhySecret says what makes a file one that must not be pushed, as in "x holds a private key or a token".
// It is empty for any other file. name is a path in a repository.
func WhySecret(name string, content []byte) string {
	content, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), content) // what is malformed is replaced
	s, kind := string(content), kindOfFile(name)
	switch {
	case kind == secretFile:
		return "is named like a file of secrets"
	case holdsToken(s):
		return "holds a private key or a token"
	case strings.Contains(s, "\x00"):
		if kind == suspectFile && !strings.HasPrefix(s, "PK") { // a Keynote talk is a zip archive named *.key
			return "is named like a file of secrets"
		}
	case isSource(fileName(name)): // its tests are full of made-up passwords
	case holdsLogin(s, kind == anyFile && showsExamples(name)):
		return "holds a password or a token"
	case (kind == suspectFile || strings.Contains(s, "kind: Secret") && secretManifest().MatchString(s) && !showsExamples(name)) && holdsValue(s):
		return "holds what looks like a secret"
	}
	return ""
}

// WhyLocalLink says what makes a symbolic link one that must not be pushed. It is empty for one within the repository.
func WhyLocalLink(name, target string) string {
	if !path.IsAbs(target) && filepath.IsLocal(path.Join(path.Dir(name), target)) {
		return ""
	}
	return "links to " + Line(target) + ", which only this machine has"
}

func showsExamples(name string) bool {
	return isWritten(fileName(name)) || isSample(fileName(name)) || isTranslation(name) ||
		hasWord(path.Dir(name), "test", "tests", "testdata", "fixtures", "spec", "examples", "docs")
}

var (
	// keyWithBody tells a private key from code that only names its first line.
	keyWithBody = newShape(`-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:\s|\\[nr]|["',+]|[\w-]+: .*)*([A-Za-z0-9+/=]{40}|[A-Za-z0-9+/=]{8,}(?:\s|\\[nr])+-----END )`)
	// placeholder also takes a value that SOPS has encrypted.
	placeholder = Pattern(`(?i)example|your[-_]|x{8}|0{12}|^ENC\[`)
	// madeUp is a password for development, a word for people to read, or a script's colour code.
	madeUp = Pattern(`(?i:test|dummy|fake|sample|change|replace|insecure|^dev|^local|^(?:my)?[-_]?(?:pass|secret)[a-z]*$)|^\p{Lu}\PN*$|^\\`)
	// ownMachine follows a password that opens nothing elsewhere.
	ownMachine     = Pattern(`^@(?:localhost|127\.0\.0\.1|[\w.-]*example\.\w+)\b`)
	secretManifest = Pattern(`(?m)^kind: Secret\s*$`)
)

// holdsToken reports whether s has a private key, or a token in a shape that nothing else has.
func holdsToken(s string) bool {
	found := allShapes().find(nil, s, len(tokens))
	if strings.Contains(s, "PRIVATE KEY") {
		found = keyWithBody.find(found, s)
	}
	return slices.ContainsFunc(found, func(secret span) bool { return !placeholder().MatchString(s[secret.start:secret.end]) })
}

// holdsLogin reports whether s has something that would be masked, and does not look made up.
func holdsLogin(s string, onlyRandom bool) bool {
	var shapes *Masker
	return slices.ContainsFunc(shapes.find(s), func(secret span) bool {
		value, after := s[secret.start:secret.end], s[secret.end:min(len(s), secret.end+judged)]
		if placeholder().MatchString(value) || ownMachine().MatchString(after) {
			return false
		}
		isUsersName := strings.HasSuffix(s[:secret.start], "/"+value+":")
		return looksRandom(value) || !onlyRandom && !isOrdinary(value) && !isUsersName && !strings.Contains(value, " ") && !madeUp().MatchString(value)
	})
}

var namedValue = Pattern(`([\w.-]+)["']?\s*[:=]\s*(?:"([^"]*)"|'([^']*)'|(\S.*))`)

// holdsValue judges a file that is named after secrets, where a value needs no telling name of its own.
func holdsValue(s string) bool {
	if strings.Contains(s, "-----BEGIN ") && !strings.Contains(s, "PRIVATE KEY") { // a certificate
		return false
	}
	isManifest := strings.Contains(s, "apiVersion")
	isSecret := func(name, value string) bool {
		// Here even a plain word is one, unless it is a label, a variable of the shell or a heading.
		if !isManifest && !isUpper(name) && !isPlainName(name) && value == strings.ToLower(value) {
			name = "SECRET"
		}
		return !isReference(value) && !strings.Contains(value, " ") && !placeholder().MatchString(value) && worthHiding(name, value)
	}
	if word := strings.TrimSpace(s); !strings.ContainsAny(word, " \n:=") {
		return isSecret("SECRET", word)
	}
	for line := range strings.Lines(s) {
		settings := namedValue().FindAllStringSubmatch(line, -1)
		if !strings.Contains(line, "{{") && looksRandom(line) && !placeholder().MatchString(line) && settings == nil {
			return true
		}
		for _, setting := range settings {
			name, value := setting[1], strings.TrimSpace(setting[2]+setting[3]+setting[4])
			refers := isManifest && name == "key" // to a secret that is kept elsewhere
			if isSecret(name, value) && !refers || looksRandom(name) {
				return true
			}
		}
	}
	return false
}
