package harness_test

import (
	"strings"
	"testing"

	"pablo/adapters/harness"
	"pablo/core/agent"
)

func FuzzJSONLines(f *testing.F) {
	f.Add("not \"JSON\\", "é\x01\"\\u😀\n", uint16(30000))
	f.Fuzz(func(t *testing.T, noise, piece string, times uint16) {
		const most = 400 << 10
		long := strings.ToValidUTF8(strings.Repeat(piece, min(int(times), most/(len(piece)+1))), "?")
		var last string
		lines := harness.JSONLines(func(agent.Event) {}, func(value string) { last = value })
		_, _ = lines.Write([]byte(noise + "\n"))
		_, _ = lines.Write(harness.Encode("<" + long + ">"))
		_ = lines.Close()
		if !strings.HasPrefix(last, "<") || !strings.HasSuffix(last, ">") || len(long) < 10<<10 && last != "<"+long+">" {
			t.Errorf("a string of %d bytes arrived as %.80q", len(long), last)
		}
	})
}
