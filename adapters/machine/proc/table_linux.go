package proc

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
)

func processes(tag string) ([]process, error) {
	entries, err := os.ReadDir("/proc")
	if err != nil {
		return nil, fmt.Errorf("listing processes: %w", err)
	}
	marker := []byte(TagVariable + "=" + tag + "\x00")
	var table []process
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		stat, err := os.ReadFile("/proc/" + entry.Name() + "/stat")
		if err != nil {
			continue
		}
		p := process{pid: pid}
		var state string
		afterName := stat[bytes.LastIndexByte(stat, ')')+1:]
		if _, err := fmt.Sscan(string(afterName), &state, &p.parent, &p.group); err != nil || state == "Z" {
			continue
		}
		if tag != "" {
			environ, _ := os.ReadFile("/proc/" + entry.Name() + "/environ") // unreadable for other users' processes
			p.tagged = bytes.Contains(environ, marker)
		}
		table = append(table, p)
	}
	return table, nil
}
