package files

import (
	"os"

	"pablo/core/text"
)

// SecretsIn lists what is named like a file of secrets in a checkout, dependencies aside.
func SecretsIn(checkout string) (names []string) {
	for name := range ownFiles(os.DirFS(checkout), func(string) bool { return false }) {
		if text.MayBeSecret(name) {
			names = append(names, name)
		}
	}
	return names
}
