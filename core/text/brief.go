package text

// Brief is a reason as it can be stored and shown: on one line, short, and with what looks like a token masked.
func Brief(reason string) string {
	const longest = 400
	var noValues *Masker
	return Cut(Line(noValues.Mask(reason)), longest)
}
