// Package export writes the record in formats that other tools read. No run depends on it.
package export

import (
	"bufio"
	"encoding/json"
	"io"
)

// writeJSON writes each value on a line of its own.
func writeJSON[T any](to io.Writer, values ...T) error {
	buffered := bufio.NewWriter(to)
	encoder := json.NewEncoder(buffered)
	encoder.SetEscapeHTML(false)
	for _, value := range values {
		if err := encoder.Encode(value); err != nil {
			return err
		}
	}
	return buffered.Flush()
}
