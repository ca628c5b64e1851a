package text

// Strings converts a list of names of any string type.
func Strings[S ~string](items []S) []string {
	converted := make([]string, len(items))
	for i, item := range items {
		converted[i] = string(item)
	}
	return converted
}

// MaskSecrets hides what looks like a secret, where no task's own values are known.
func MaskSecrets(s string) string { return (*Masker)(nil).Mask(s) }
