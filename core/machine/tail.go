package machine

import (
	"fmt"
	"strings"

	"pablo/core/text"
)

// tail keeps the end of a script's output.
type tail struct{ *text.Tail }

func NewTail() tail { return tail{text.NewTail(4 << 10)} }

func (t tail) String() string { return strings.TrimSpace(strings.ToValidUTF8(t.Lines(), "")) }

// Explain adds the script's last words to its error.
func (t tail) Explain(err error) error {
	output := t.String()
	if output == "" {
		return err
	}
	return fmt.Errorf("%w: %s", err, output[strings.LastIndexByte(output, '\n')+1:])
}
