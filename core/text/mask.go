package text

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Masked stands where a secret was.
const Masked = "[masked]"

// shape is a kind of secret that can be told by its looks.
type shape struct {
	// hints spare most text the cost of the pattern.
	hints []string
	// pattern's first group is the secret.
	pattern func() *regexp.Regexp
}

func newShape(pattern string, hints ...string) shape {
	return shape{hints: hints, pattern: sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })}
}

var urlPassword = newShape(`://[^\s:/@]*:([^\s/@]+)@`, "://")

// tokens are shapes that nothing but a secret has.
var tokens = []shape{
	newShape(`(gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,})`, "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"),
	newShape(`((?:glpat-|lin_api_|ATATT3)[\w=-]{20,})`, "glpat-", "lin_api_", "ATATT3"),
	newShape(`\b(npm_[A-Za-z0-9]{30,})`, "npm_"),
	newShape(`\b(sk-(?:(?:ant|proj|svcacct|admin|or)-[\w-]{20,}|[A-Za-z0-9]{32,})|[sr]k_live_\w{16,})`, "sk-", "k_live_"),
	newShape(`\b(xox[abeprs]-[\w-]{10,})`, "xox"),
	newShape(`hooks\.slack\.com/services/([\w/]+)`, "hooks.slack.com"),
	newShape(`\b(A[KS]IA[0-9A-Z]{16}\b|AIza[\w-]{35})`, "AKIA", "ASIA", "AIza"),
}

var shapes = []shape{
	newShape(`\b(sk-[\w-]{20,}|[sr]k_test_\w{16,})`, "sk-", "k_test_"),
	newShape(`\b(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,})`, "eyJ"),
	newShape(`(?i:authorization"?: *"?(?:bearer|basic|token) +)([\w.~+/=-]{8,})`, "uthorization", "UTHORIZATION"),
	newShape(`\bBearer +([\w.~+/=-]{20,})`, "Bearer"),
	newShape(`\b[A-Z0-9_]*(?:SECRET|PASSWORD|TOKEN|API_KEY|ACCESS_KEY)[A-Z0-9_]*=["']?([\w+/=.~!@#%-]{8,})`, "SECRET", "PASSWORD", "TOKEN", "_KEY"),
	newShape(`(?s)-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(.*?(?:-----END [A-Z ]*-----|\z))`, "PRIVATE KEY"),
	urlPassword,
}

// Masker hides token shapes and known values. A nil Masker hides the shapes alone.
type Masker struct{ values []string }

// NewMasker also hides the values in the given contents of .env files.
func NewMasker(envFiles ...string) *Masker {
	var values []string
	for _, file := range envFiles {
		values = append(values, secretValues(file)...)
	}
	slices.Sort(values)
	return &Masker{values: slices.Compact(values)}
}

// Mask cleans s and hides its secrets. Cleaning comes first, since a colour code may sit inside one.
func (m *Masker) Mask(s string) string {
	s = Clean(s)
	secrets := m.find(s)
	if len(secrets) == 0 {
		return s
	}
	slices.SortFunc(secrets, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var out strings.Builder
	done := 0
	for _, secret := range secrets {
		if secret.start >= done {
			out.WriteString(s[done:secret.start])
			out.WriteString(Masked)
		}
		done = max(done, secret.end)
	}
	return out.String() + s[done:]
}

type span struct{ start, end int }

// find locates every secret before any is hidden, since hiding one could disguise another that overlaps it.
func (m *Masker) find(s string) []span {
	var found []span
	if m != nil {
		for _, value := range m.values {
			for from := 0; ; {
				i := strings.Index(s[from:], value)
				if i < 0 {
					break
				}
				found = append(found, span{from + i, from + i + len(value)})
				from += i + len(value)
			}
		}
	}
	for _, shape := range slices.Concat(tokens, shapes) {
		found = shape.find(found, s)
	}
	return found
}

func (h shape) find(found []span, s string) []span {
	if !slices.ContainsFunc(h.hints, func(hint string) bool { return strings.Contains(s, hint) }) {
		return found
	}
	for _, match := range h.pattern().FindAllStringSubmatchIndex(s, -1) {
		if match[2] < match[3] {
			found = append(found, span{match[2], match[3]})
		}
	}
	return found
}
