package forgekit

import (
	"bytes"
	"fmt"
	"io"
	"strconv"
	"strings"

	"pablo/adapters/machine/proc"
)

// Response takes in what `gh api --include` and its like print: a status line, headers, a blank line, the body.
type Response struct {
	// Notices are what the CLI printed before the head. Until that is whole, all is in Body.
	Notices string
	// Status is zero until a whole head has been read.
	Status int
	// Header has its names in lower case.
	Header map[string]string
	Body   bytes.Buffer
	// Stream, if set, receives the body of a successful response, which is then not kept.
	Stream io.Writer
	// Refused is why the rest of the output was not taken.
	Refused error
}

func (r *Response) Write(p []byte) (int, error) {
	if r.Body.Len()+len(p) > proc.MaxOutput {
		r.Refused = fmt.Errorf("the forge's CLI printed more than %d MiB; check that it works by itself, and that no proxy is in the way", proc.MaxOutput>>20)
		return 0, r.Refused
	}
	r.Body.Write(p)
	if r.Status == 0 {
		r.readHead()
	}
	if r.Stream != nil && r.Status/100 == 2 {
		_, r.Refused = r.Body.WriteTo(r.Stream)
	}
	return len(p), r.Refused
}

// readHead takes lines with either ending: gh ends the status line in a bare newline, and the others in CRLF.
func (r *Response) readHead() {
	const mostNotices = 8 << 10
	start := strings.Index("\n"+string(r.Body.Bytes()[:min(r.Body.Len(), mostNotices)]), "\nHTTP/")
	if start < 0 {
		return
	}
	status, header, length := 0, map[string]string{}, 0
	for line := range bytes.Lines(r.Body.Bytes()[start:]) {
		words := strings.Fields(string(line))
		switch {
		case length == 0 && len(words) > 1:
			status, _ = strconv.Atoi(words[1])
		case status == 0 || !bytes.HasSuffix(line, []byte("\n")):
			return
		case len(words) == 0:
			r.Status, r.Header, r.Notices = status, header, string(r.Body.Next(start))
			r.Body.Next(length + len(line))
			return
		default:
			name, value, _ := strings.Cut(string(line), ":")
			header[strings.ToLower(name)] = strings.TrimSpace(value)
		}
		length += len(line)
	}
}
