//go:build !linux

package proc

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"
)

func processes(tag string) ([]process, error) {
	// -E adds each process's environment to its command.
	out, err := exec.Command("/bin/ps", "-axEww", "-o", "pid=,ppid=,pgid=,stat=,command=").Output()
	if err != nil {
		return nil, fmt.Errorf("listing processes: %w", err)
	}
	var table []process
	for line := range strings.Lines(string(out)) {
		var p process
		var state string
		if _, err := fmt.Sscan(line, &p.pid, &p.parent, &p.group, &state); err != nil || strings.HasPrefix(state, "Z") {
			continue
		}
		p.tagged = tag != "" && slices.Contains(strings.Fields(line), TagVariable+"="+tag)
		table = append(table, p)
	}
	return table, nil
}
