package text

import "strings"

// keyPatience is how many other lines may come between those of a key, as when two programs share a log.
const keyPatience = 100

var (
	keyBegins = Pattern(`-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----`)
	// keyLine is a full line of a key, and keyEnd a line that may be its short last one, after a log's or a diff's prefix.
	keyLine = Pattern(`[A-Za-z0-9+/]{40,}=*`)
	keyEnd  = Pattern(`^(?:\S*[\d|:\]]\S* +|[#\w.-]+ +[\d.|]+ +|[-+ \t"'])*[A-Za-z0-9+/=]+(?:\\[nr]|["',+\s])*$`)
	// bareKey is the start of a key of any length, with nothing but line ends before it.
	bareKey = Pattern(`^(?:\s|\\[nr])+[A-Za-z0-9+/=]{8,}(?:\s|\\[nr])*$`)
)

// findKeys finds the bodies of private keys. Code or an error that only names a key's first line has none.
func findKeys(found []span, s string) []span {
	for _, begin := range keyBegins().FindAllStringIndex(s, -1) {
		start := begin[1]
		body, _, _ := strings.Cut(s[start:], "-----BEGIN ")
		body, _, ends := strings.Cut(body, "-----END ")
		lines := keyLine().FindAllStringIndex(body, -1)
		if ends && lines != nil || bareKey().MatchString(body) {
			found = append(found, span{start, start + len(strings.TrimRight(body, "\n"))})
			continue
		}
		for _, line := range lines {
			found = append(found, span{start + line[0], start + line[1]})
		}
	}
	return found
}

// openKey follows a private key through the lines of a stream.
type openKey struct {
	patience int
	// adjoining is set while the last line was the key's.
	adjoining bool
}

// holds takes the next line, and reports whether it is part of a key's body.
func (k *openKey) holds(line string) bool {
	if k.patience == 0 && !strings.Contains(line, "-----BEGIN ") {
		return false
	}
	body, _, ends := strings.Cut(line, "-----END ")
	holds := k.patience > 0 && (keyLine().MatchString(body) || k.adjoining && keyEnd().MatchString(body))
	switch i := strings.LastIndex(line, "-----BEGIN "); {
	case i >= 0 && keyBegins().MatchString(line[i:]) && !strings.Contains(line[i:], "-----END "), holds && !ends:
		*k = openKey{keyPatience, true}
	case ends:
		*k = openKey{}
	default:
		*k = openKey{patience: max(0, k.patience-1)}
	}
	return holds
}
