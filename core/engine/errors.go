package engine

import (
	"pablo/core/text"
)

// noSecrets knows no task's own values, and masks what looks like a token.
var noSecrets *text.Masker
