package text_test

import (
	"io"
	"strings"
	"testing"

	"pablo/core/text"
)

func BenchmarkStream(b *testing.B) {
	for name, line := range map[string]string{
		"lines":   "a line that an agent might print, over and over again\n",
		"secrets": "export GH_TOKEN=" + token + " and log in with password=hunter22 as the key user\n",
	} {
		b.Run(name, func(b *testing.B) {
			in, masked := []byte(strings.Repeat(line, 100)), text.NewMasker().Writer(io.Discard)
			b.SetBytes(int64(len(in)))
			for b.Loop() {
				_, _ = masked.Write(in)
			}
		})
	}
}
