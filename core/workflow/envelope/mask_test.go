package envelope_test

import (
	"encoding/json"
	"strings"
	"testing"

	"pablo/core/task"
	"pablo/core/text"
	"pablo/core/workflow/envelope"
)

func TestMaskingLeavesAnEnvelopeWhole(t *testing.T) {
	t.Parallel()
	secret := strings.Repeat("x7Qb", 9)
	for _, words := range []string{
		"I removed the token ghp_" + secret, "the password is " + secret, "PASSWORD=" + secret, `set "api_key": "` + secret + `"`,
		"first\nghp_" + secret, "-----BEGIN " + "PRIVATE KEY-----\n" + secret + secret, "Authorization: Bearer " + secret,
	} {
		quoted, _ := json.Marshal(words)
		answer := "Using token " + secret + "\n" + `{"status":"ok","summary":"Done","password":"` + secret + `","replies":[` +
			`{"thread":"a","text":` + string(quoted) + `,"resolve":true},{"thread":"b","text":"Kept <it>."}]}` + "\nghp_" + secret
		masked := envelope.Mask(nil, answer)
		got, err := envelope.Parse(task.Builder, masked)
		if err != nil || strings.Contains(masked, secret) || len(got.Replies) != 2 ||
			!got.Replies[0].Resolve || !strings.Contains(got.Replies[0].Text, text.Masked) || got.Replies[1].Text != "Kept <it>." {
			t.Errorf("%q became %s: %v", words, masked, err)
		}
	}
}
