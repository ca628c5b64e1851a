package machine

import (
	"fmt"
	"strings"

	"pablo/core/text"
)

// Tail keeps the end of a script's output.
type Tail struct{ *text.Tail }

// NewTail keeps 4 KiB.
func NewTail() Tail { return Tail{text.NewTail(4 << 10)} }

func (t Tail) String() string { return strings.TrimSpace(strings.ToValidUTF8(t.Lines(), "")) }

// Explain adds the script's last words to its error.
func (t Tail) Explain(err error) error {
	output := t.String()
	if output == "" {
		return err
	}
	return fmt.Errorf("%w: %s", err, output[strings.LastIndexByte(output, '\n')+1:])
}
