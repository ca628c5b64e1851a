package text_test

import (
	"strings"
	"testing"

	"pablo/core/text"
)

func streamed(t *testing.T, in string, size int) string {
	t.Helper()
	var out strings.Builder
	pour(t, text.NewMasker("A='lemon tree house'").Writer(&out), in, size)
	return out.String()
}

func TestAStreamIsMaskedHoweverItIsWritten(t *testing.T) {
	t.Parallel()
	const certificate = "-----BEGIN CERTIFICATE-----\n-----END CERTIFICATE-----\n"
	hidden := keyBegin + "[masked]\n"
	for in, want := range map[string]string{
		"a " + token + "\r\nlemon tree house":                     "a [masked]\n[masked]",
		"1%\r" + token + "\r\x1b[32mdone\x1b[0m\n":                "1%\n[masked]\ndone\n",
		"a\n" + key + "\nb\n":                                     "a\n" + hidden + "b\n",
		strings.ReplaceAll(key, "\n", `\n`) + "\nb\n":             hidden + "b\n",
		strings.Replace(key, "BEGIN", "\x1b[1mBEGIN", 1) + "\nb":  hidden + "b",
		strings.ReplaceAll(certificate, "\n", "\r") + key + "\nb": certificate + hidden + "b",
		key + key + "\nb":                                         hidden + "b",
	} {
		for _, size := range []int{1, 7, 4096} {
			if got := streamed(t, in, size); got != want {
				t.Errorf("%q by %d: got %q, want %q", in, size, got, want)
			}
		}
	}
}

func TestAKeyThatNeverEndsDoesNotHideTheWholeLog(t *testing.T) {
	t.Parallel()
	if got := streamed(t, keyBegin+"\n"+strings.Repeat("line\n", 200)+"the failure\n", 4096); !strings.HasSuffix(got, "line\nthe failure\n") {
		t.Errorf("got %q", got)
	}
}

func TestAVeryLongLineLosesNothingAndLeaksNothing(t *testing.T) {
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
