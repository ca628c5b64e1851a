package text_test

import (
	"strings"
	"testing"

	"pablo/core/text"
)

func streamed(t *testing.T, in string, size int) string {
	t.Helper()
	var out strings.Builder
	pour(t, text.NewMasker("SECRET='lemon tree house'").Writer(&out), in, size)
	return out.String()
}

func TestAStreamIsMaskedHoweverItIsWritten(t *testing.T) {
	t.Parallel()
	const certificate = "-----BEGIN CERTIFICATE-----\n-----END CERTIFICATE-----\n"
	hidden := keyBegin + "\n[masked]\n[masked]\n" + keyEnd + "\n"
	const stamp = "2030-03-04T12:00:00.1Z "
	mention := "error: no " + keyBegin + " line\n\tat read (pem.js:3)\nFAIL\n"
	for in, want := range map[string]string{
		"a " + token + "\r\nlemon tree house":                                      "a [masked]\n[masked]",
		"1%\r" + token + "\r\x1b[32mdone\x1b[0m\n":                                 "1%\n[masked]\ndone\n",
		"a\n" + key + "\nb\n":                                                      "a\n" + hidden + "b\n",
		strings.ReplaceAll(key, "\n", `\n`) + "\nb\n":                              keyBegin + "[masked]" + keyEnd + "\nb\n",
		strings.Replace(key, "BEGIN", "\x1b[1mBEGIN", 1) + "\nb":                   hidden + "b",
		strings.ReplaceAll(certificate, "\n", "\r") + key + "\nb":                  certificate + hidden + "b",
		key + key + "\nb":                                                          strings.TrimSuffix(hidden, "\n") + hidden + "b",
		keyBegin + "\n" + strings.Repeat(filler+"\n", 300):                         keyBegin + "\n" + strings.Repeat("[masked]\n", 300),
		keyBegin + "\ndb | is up\n" + stamp + filler + "\n" + stamp + "c2hvcnQ=\n": keyBegin + "\ndb | is up\n[masked]\n[masked]\n",
		mention: mention,
	} {
		for _, size := range []int{1, 7, 4096} {
			if got := streamed(t, in, size); got != want {
				t.Errorf("%q by %d: got %q, want %q", in, size, got, want)
			}
		}
	}
}

func TestAKeyThatNeverEndsDoesNotHideTheRestOfTheLog(t *testing.T) {
	t.Parallel()
	in := keyBegin + "\n" + filler + "\nthe failure\n"
	want := keyBegin + "\n[masked]\nthe failure\n"
	if got, whole := streamed(t, in, 4096), text.NewMasker().Mask(in); got != want || whole != want {
		t.Errorf("got %q and %q", got, whole)
	}
}

func TestAVeryLongLineLosesNothingAndLeaksNothing(t *testing.T) {
	if testing.Short() {
		t.Skip("megabytes of text are slow")
	}
	t.Parallel()
	for in, want := range map[string]string{token + ",": "[masked],", "lemon tree house,": "[masked],", "\x1b[31m日本": "日本", "10%\r": "10%\n"} {
		for _, shift := range []string{"", "(", "((((((((("} {
			times := 140_000 / len(in)
			if got := streamed(t, shift+strings.Repeat(in, times), 10_000); got != shift+strings.Repeat(want, times) {
				t.Errorf("%q after %q: left over %.200q", in, shift, strings.ReplaceAll(got, want, ""))
			}
		}
	}
}
