package sandbox

import (
	"encoding/json"
	"net/url"
	"slices"
	"strings"

	"pablo/core/text"
)

// Withheld names the variables of an environment that the program does not get.
func (p Policy) Withheld(environ []string) (names []string) {
	mask, kept := text.NewMasker(), slices.Concat(p.Env, p.Harness.Variables)
	for _, pair := range environ {
		name, value, _ := strings.Cut(pair, "=")
		// Without its proxy, a program has no network. Git's settings are numbered, and none may be missing.
		exempt := strings.HasSuffix(strings.ToUpper(name), "_PROXY") || strings.HasPrefix(name, "GIT_CONFIG_KEY_") || matches(kept, name) ||
			slices.Contains(p.Read, value) || slices.Contains(p.Write, value) // it leads to what the user has opened
		if !exempt && (namesLogin(name) || matches(leadOutside(), name) || mask.Mask(value) != value && !isLocalAddress(value)) {
			names = append(names, name)
		}
	}
	return names
}

// leadOutside are variables that hold no secret, but point to a login, a socket or a file that is hidden.
func leadOutside() []string {
	return append(cacheVariables(), strings.Fields(`AWS_* AZURE_* CLOUDSDK_* OP_SESSION_* BW_SESSION SSH_* GPG_* GNUPGHOME KRB5CCNAME KUBECONFIG DOCKER_CONFIG
		DBUS_* DISPLAY WAYLAND_DISPLAY XAUTHORITY XDG_RUNTIME_DIR TMUX TMUX_PANE GIT_ASKPASS GIT_CONFIG_GLOBAL TMP TEMP`)...)
}

func matches(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		prefix, wild := strings.CutSuffix(pattern, "*")
		return name == pattern || wild && strings.HasPrefix(name, prefix)
	})
}

// namesLogin takes the name of a variable or a setting.
func namesLogin(name string) bool {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r < 'a' || r > 'z' })
	return slices.ContainsFunc(words, func(word string) bool {
		return slices.Contains([]string{"key", "pass", "pat", "auth", "creds", "jwt", "cookie", "webhook", "dsn"}, word) ||
			slices.ContainsFunc([]string{"token", "secret", "secrets", "password", "passwd", "passphrase", "apikey", "credential", "credentials", "authident", "extraheader"},
				func(ending string) bool { return strings.HasSuffix(word, ending) })
	})
}

// isLocalAddress is true of a database for tests, whose password guards nothing that is elsewhere.
func isLocalAddress(value string) bool {
	address, err := url.Parse(value)
	return err == nil && slices.Contains([]string{"localhost", "127.0.0.1", "::1"}, address.Hostname())
}

// WithoutLogins is a file of NAME=value or NAME: value lines without those that hold a login.
func WithoutLogins(content string) string {
	var kept strings.Builder
	mask := text.NewMasker()
	for line := range strings.Lines(content) {
		line = withoutUser(line)
		name, _, set := strings.Cut(strings.Replace(line, ": ", "=", 1), "=")
		if (!set || !namesLogin(name)) && mask.Mask(line) == line {
			kept.WriteString(line)
		}
	}
	return kept.String()
}

// withoutUser takes the name and password out of the web addresses in a text.
func withoutUser(s string) string {
	parts := strings.Split(s, "://")
	for i := 1; i < len(parts); i++ {
		host := parts[i][:strings.IndexAny(parts[i]+"/", "/ \"'\n")]
		if strings.HasSuffix(parts[i-1], "http") || strings.HasSuffix(parts[i-1], "https") {
			parts[i] = parts[i][strings.LastIndexByte(host, '@')+1:]
		}
	}
	return strings.Join(parts, "://")
}

// GitSetting is one entry of git's configuration.
type GitSetting struct{ Key, Value string }

// GitConfig is a file of git's with those settings that hold no login. What other files add is expected among them.
func GitConfig(settings []GitSetting) string {
	var file strings.Builder
	mask, escape := text.NewMasker(), strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)
	for _, setting := range settings {
		key, value := withoutUser(setting.Key), withoutUser(setting.Value)
		section, rest, _ := strings.Cut(key, ".")
		dot := strings.LastIndexByte(rest, '.')
		name := rest[dot+1:]
		if slices.Contains([]string{"credential", "include", "includeif"}, section) || namesLogin(name) || mask.Mask(key+" "+value) != key+" "+value {
			continue
		}
		if dot >= 0 {
			section += ` "` + escape.Replace(rest[:dot]) + `"`
		}
		file.WriteString("[" + section + "]\n\t" + name + ` = "` + escape.Replace(value) + "\"\n")
	}
	return file.String()
}

// GainsCommand reports whether a harness's file of logins has a new entry that the harness would run or load:
// pi runs a key that begins with "!", and OpenCode fetches settings for a login of the type "wellknown".
func GainsCommand(before, after []byte) bool {
	commands := func(content []byte) (found []string) {
		var logins map[string]struct{ Type, Key string }
		_ = json.Unmarshal(content, &logins) // it reads on past an entry of another shape
		for name, login := range logins {
			if login.Type == "wellknown" || strings.HasPrefix(login.Key, "!") {
				found = append(found, name+" "+login.Key)
			}
		}
		return found
	}
	had := commands(before)
	return slices.ContainsFunc(commands(after), func(command string) bool { return !slices.Contains(had, command) })
}
