package text

import (
	"slices"
	"strings"
)

// shape is a kind of secret that can be told by its looks.
type shape struct {
	// hints, of three bytes or more, spare most text the cost of find.
	hints []string
	find  func(found []span, s string) []span
}

// newShape takes a pattern whose first group is the secret.
func newShape(pattern string, hints ...string) shape {
	compiled := Pattern(pattern)
	return shape{hints, func(found []span, s string) []span {
		for _, match := range compiled().FindAllStringSubmatchIndex(s, -1) {
			if match[2] < match[3] && !isReference(s[match[2]:match[3]]) {
				found = append(found, span{match[2], match[3]})
			}
		}
		return found
	}}
}

// except leaves out the finds that match a pattern.
func (s shape) except(pattern string) shape {
	harmless := Pattern(pattern)
	return shape{s.hints, func(found []span, text string) []span {
		return append(found, slices.DeleteFunc(s.find(nil, text), func(at span) bool { return harmless().MatchString(text[at.start:at.end]) })...)
	}}
}

// prefixed is a token that is one of the prefixes, and then at least so many letters, digits and signs.
// It is found some times faster than a pattern is.
func prefixed(least int, signs string, prefixes ...string) shape {
	return shape{prefixes, func(found []span, s string) []span {
		for _, prefix := range prefixes {
			for from := 0; ; {
				i := strings.Index(s[from:], prefix)
				if i < 0 {
					break
				}
				start, body := from+i, from+i+len(prefix)
				for from = body; from < len(s) && (isAlphanumeric(s[from]) || strings.IndexByte(signs, s[from]) >= 0); {
					from++
				}
				if from-body >= least {
					found = append(found, span{start, from})
				} else {
					from = body
				}
			}
		}
		return found
	}}
}

// tokens are shapes that nothing but a secret has.
var tokens = []shape{
	prefixed(20, "", "ghp_", "gho_", "ghu_", "ghs_", "ghr_"),
	prefixed(20, "_", "github_pat_"),
	prefixed(20, "_=-", "lin_api_", "ATATT3"),
	// GitLab's newer ones end in a version and a checksum, each after a dot, and a job's may be a JWT.
	newShape(`((?:gl(?:pat|rtr?|ptt|dt|cbt|oas|soat|ft|ffct|imt|wt|agent)-|GR1348941)[\w=-]{20,}(?:\.[\w-]{2,}){0,2})`,
		"glpat-", "glrt", "glptt-", "gldt-", "glcbt-", "gloas-", "glsoat-", "glft-", "glffct-", "glimt-", "glwt-", "glagent-", "GR1348941"),
	newShape(`\b((?:npm|hf|gsk|sq[pua])_[A-Za-z0-9]{30,})`, "npm_", "hf_", "gsk_", "sqp_", "squ_", "sqa_"),
	// A private key's first line in base64, as Kubernetes keeps it.
	newShape(`(LS0tLS1CRUdJTiB(?:SU0EgUFJJVkFUR|QUklWQVRF|FQyBQUklWQVRF|PUEVOU1NI)[A-Za-z0-9+/]{20,}=*)`, "LS0tLS1CRUdJTiB"),
	newShape(`\b(sk-(?:(?:ant|proj|svcacct|admin|or)-[\w-]{20,}|[A-Za-z0-9]{32,})|[sr]k_live_\w{16,})`, "sk-", "k_live_"),
	newShape(`\b((?:xox[abeprs]|xapp-\d)-[\w-]{10,})`, "xox", "xapp-"),
	newShape(`(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/([\w/-]{20,})`, "hooks.slack.com", "/api/webhooks/"),
	newShape(`\b(A[KS]IA[0-9A-Z]{16}\b|AIza[\w-]{35})`, "AKIA", "ASIA", "AIza"),
	newShape(`\b((?:pypi-AgE|GOCSPX-|ya29\.|dckr_pat_|do[opr]_v1_|shp(?:at|ss|ca)_|whsec_|hvs\.|sntry[su]_|glsa_|AGE-SECRET-KEY-1)[\w+/=-]{24,}|SG\.[\w-]{22}\.[\w-]{43})`,
		"pypi-AgE", "GOCSPX-", "ya29.", "dckr_pat_", "doo_v1_", "dop_v1_", "dor_v1_", "shpat_", "shpss_", "shpca_", "whsec_", "hvs.", "sntry", "glsa_", "AGE-SECRET", "SG."),
}

// urlPassword is the password in an address, or a token in the place of the user's name.
var urlPassword = shape{[]string{"://"}, func(found []span, s string) []span {
	for from := 0; ; {
		i := strings.Index(s[from:], "://")
		if i < 0 {
			return found
		}
		from += i + len("://")
		login := loginOf(s[from:])
		user, password, _ := strings.Cut(login, ":")
		if len(user) >= 32 && !isReference(user) {
			found = append(found, span{from, from + len(user)})
		}
		if password != "" && !isReference(password) {
			found = append(found, span{from + len(user) + 1, from + len(login)})
		}
	}
}}

// loginOf is what comes before the host, in an address without its scheme.
func loginOf(address string) string {
	host := address
	if end := strings.IndexAny(host, "/ \t\n\"<>"); end >= 0 {
		host = host[:end]
	}
	if at := strings.LastIndexByte(host, '@'); at >= 0 {
		return host[:at]
	}
	// What follows a colon and is no port begins a password with a slash in it.
	if _, port, _ := strings.Cut(host, ":"); strings.Trim(port, "0123456789") == "" || isReference(port) || isAny(port, "port") || host[0] == '[' {
		return ""
	}
	address = address[:min(len(address), 2*judged)]
	if end := strings.IndexAny(address, "@ \t\n\"<>"); end > 0 && address[end] == '@' && address[end-1] != '/' {
		return address[:end]
	}
	return ""
}

// likelySecrets are worth hiding, though a test or a manual may hold a harmless one.
var likelySecrets = []shape{
	newShape(`\b(sk-[\w-]*(?:\w{16}|[A-Z\d][\w-]{19})[\w-]*|[sr]k_test_\w{16,})`, "sk-", "k_test_"),
	newShape(`\b(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,})`, "eyJ"),
	newShape(`(?i:authorization\\?["']?\]? *(?::|=>?) *\[?\\?["']?(?:bearer|basic|token|api-?key) +)([\w.~+/=-]{8,})`, "uthorization", "UTHORIZATION"),
	newShape(`(?i:authorization\\?["']?\]? *(?::|=>?) *\[?\\?["']?)[A-Z][\w-]* +([\w.~+/-]*\d[\w.~+/=-]{12,}|[\w.~+/-]{12,}[\d=][\w.~+/=-]*)`, "uthorization", "UTHORIZATION"),
	newShape(`\w:([^\s"'/][^\s"']*)@(?:tcp|unix)\(`, "@tcp(", "@unix("),
	newShape(`\s-(?:(?:\w*(?:store|key)pass) +["']?|pass(?:in|out|word)? +["']?pass:)([^\s"'-][^\s"']{3,})`, "storepass ", "keypass ", "pass:"),
	newShape(`\bBearer +([\w.~+/=-]{20,})`, "Bearer"),
	newShape(`\b[Cc]ookie: +[\w.-]+=((?:[^\s;"']*; *[\w.-]+=)*[\w.%+/=-]{12,})`, "ookie: "),
	newShape(`\bcurl (?:.*? )??(?:-u|--user)[ =]?["']?[^\s:]*:([^\s"']+)`, "curl "),
	newShape(`\b(?:mysql|mariadb)(?:dump|admin)? (?:[^|;&\n]* )?-p["']?([^\s"']{4,})`, "mysql", "mariadb").
		except(`^(?:(?:rotocol|ort|ager|rompt|lugin-dir|rint-defaults)(?:=|$)|\d+:\d+$)`),
	newShape(`\b(?:(?:docker|podman|registry|az) login (?:[^|;&\n]* )?-p|twine upload (?:[^|;&\n]* )?-p|sshpass -p|redis-cli (?:[^|;&\n]* )?-a) +["']?([^\s"']{4,})`, " login ", "twine ", "sshpass", "redis-cli"),
	newShape(`\bmachine \S+\s+login \S+\s+password +(\S+)`, "machine "),
	newShape(`\b(?:IDENTIFIED BY|PASSWORD) '([^'\n]{4,})'`, "IDENTIFIED BY", "PASSWORD '"),
	newShape(`::add-mask::(\S+)`, "::add-mask::"),
	urlPassword,
	{[]string{"PRIVATE KEY"}, findKeys},
	{spellings("pass", "pwd", "_pw", "secret", "token", "key", "credential", "auth", "sig"), findNamed},
	{spellings("pass", "secret", "token", "key", "credential"), findInProse},
}
