package text

import (
	"fmt"
)

// Bytes is a size as people read it.
func Bytes(size int64) string {
	value, units := float64(size), []string{"B", "kB", "MB", "GB", "TB"}
	for ; value >= 1000 && len(units) > 1; units = units[1:] {
		value /= 1000
	}
	if value < 10 && units[0] != "B" {
		return fmt.Sprintf("%.1f %s", value, units[0])
	}
	return fmt.Sprintf("%.0f %s", value, units[0])
}
