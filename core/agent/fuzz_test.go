package agent_test

import (
	"strings"
	"testing"

	"pablo/core/agent"
)

func FuzzLogExcerpt(f *testing.F) {
	f.Add("2026-01-02T03:04:05.6Z ##[group]Run\n##[endgroup]\n\x1b[31m--- FAIL: TestA\r\n##[error]exit 1\n", uint16(900))
	f.Fuzz(func(t *testing.T, piece string, times uint16) {
		const longestLog, longestExcerpt = 200 << 10, 16 << 10
		excerpter := agent.NewLogExcerpter()
		_, _ = excerpter.Write([]byte(strings.Repeat(piece, min(int(times), longestLog/(len(piece)+1)))))
		if got := excerpter.String(); len(got) > longestExcerpt {
			t.Errorf("the excerpt has %d bytes", len(got))
		}
	})
}
