package text

import (
	"cmp"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Masked stands where a secret was.
const Masked = "[masked]"

const longestLine = 64 << 10

// shape is a kind of secret that can be told by its looks.
type shape struct {
	// hints spare most text the cost of the pattern.
	hints []string
	// pattern's first group is kept, and the rest of the match is masked.
	pattern func() *regexp.Regexp
}

func newShape(pattern string, hints ...string) shape {
	return shape{hints: hints, pattern: sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })}
}

var shapes = []shape{
	newShape(`()(?:gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,})`, "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"),
	newShape(`()(?:glpat-|lin_api_|ATATT3)[\w=-]{20,}`, "glpat-", "lin_api_", "ATATT3"),
	newShape(`()\bnpm_[A-Za-z0-9]{30,}`, "npm_"),
	newShape(`()\b(?:sk-[\w-]{20,}|[sr]k_(?:live|test)_\w{16,})`, "sk-", "k_live_", "k_test_"),
	newShape(`()\b(?:xox[abeprs]-[\w-]{10,})`, "xox"),
	newShape(`(hooks\.slack\.com/services/)[\w/]+`, "hooks.slack.com"),
	newShape(`()\b(?:A[KS]IA[0-9A-Z]{16}\b|AIza[\w-]{35})`, "AKIA", "ASIA", "AIza"),
	newShape(`()\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,}`, "eyJ"),
	newShape(`((?i:authorization"?: *"?(?:bearer|basic|token) +))[\w.~+/=-]{8,}`, "uthorization", "UTHORIZATION"),
	newShape(`(\bBearer +)[\w.~+/=-]{20,}`, "Bearer"),
	newShape(`(\b[A-Z0-9_]*(?:SECRET|PASSWORD|TOKEN|API_KEY|ACCESS_KEY)[A-Z0-9_]*=["']?)[\w+/=.~!@#%-]{8,}`, "SECRET", "PASSWORD", "TOKEN", "_KEY"),
	newShape(`(?s)(-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----).*?(?:-----END [A-Z ]*-----|\z)`, "PRIVATE KEY"),
}

var urlPassword = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(://[^\s:/@]*:)([^\s/@]+)@`) })

// Masker hides token shapes and known values. A nil Masker hides the shapes alone.
type Masker struct{ values []string }

// NewMasker also hides the values in the given contents of .env files.
func NewMasker(envFiles ...string) *Masker {
	var values []string
	for _, file := range envFiles {
		values = append(values, secretValues(file)...)
	}
	// A value that contains another must go first.
	slices.SortFunc(values, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	return &Masker{values: slices.Compact(values)}
}

// Mask cleans s and hides its secrets. Cleaning comes first, since a colour code may sit inside one.
func (m *Masker) Mask(s string) string {
	s = Clean(s)
	if m != nil {
		for _, value := range m.values {
			s = strings.ReplaceAll(s, value, Masked)
		}
	}
	for _, shape := range shapes {
		if slices.ContainsFunc(shape.hints, func(hint string) bool { return strings.Contains(s, hint) }) {
			s = shape.pattern().ReplaceAllString(s, "${1}"+Masked)
		}
	}
	if strings.Contains(s, "://") && strings.Contains(s, "@") {
		s = urlPassword().ReplaceAllString(s, "${1}"+Masked+"@")
	}
	return s
}

// Writer masks a stream line by line. Closing it flushes the last line, and leaves w open.
func (m *Masker) Writer(w io.Writer) io.WriteCloser {
	const longestKey = 100 // lines: a key that never ends must not hide the rest
	keyLinesLeft := 0
	return NewLines(longestLine, func(raw []byte) error {
		line := string(raw)
		ends := strings.Contains(line, "-----END ")
		switch {
		case keyLinesLeft > 0 && ends:
			keyLinesLeft = 0
			return nil
		case keyLinesLeft > 0:
			keyLinesLeft--
			return nil
		}
		masked := m.Mask(line)
		if !ends && strings.Contains(line, "-----BEGIN ") && strings.Contains(line, "PRIVATE KEY") {
			keyLinesLeft = longestKey
			masked = strings.TrimSuffix(masked, "\n") + "\n"
		}
		_, err := io.WriteString(w, masked)
		return err
	})
}
