package forgekit

import (
	"bytes"
	"maps"
	"testing"
)

func FuzzResponseInPieces(f *testing.F) {
	f.Add([]byte("HTTP/2.0 200 OK\nEtag: a\r\nLink: <b>; rel=\"next\"\r\n\r\n{}\n\nmore"), uint8(0))
	f.Add([]byte("HTTP/1.1 404 Not Found\r\n\r\n"), uint8(10))
	f.Add([]byte("NOTE: first\nHTTP/1.1 200 OK\n\n{}"), uint8(1))
	f.Add([]byte("no head\n\n"), uint8(3))
	f.Fuzz(func(t *testing.T, output []byte, size uint8) {
		var whole, pieces Response
		_, _ = whole.Write(output)
		for rest := bytes.NewBuffer(output); rest.Len() > 0; {
			_, _ = pieces.Write(rest.Next(int(size) + 1))
		}
		if whole.Status != pieces.Status || !maps.Equal(whole.Header, pieces.Header) || whole.Body.String() != pieces.Body.String() {
			t.Errorf("read whole it is %d %q, and in pieces %d %q", whole.Status, whole.Body.String(), pieces.Status, pieces.Body.String())
		}
	})
}
