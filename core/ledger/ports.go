package ledger

import (
	"pablo/core/task"
)

// FreePort is below the ports that systems hand out for outgoing connections, and above those that tools default to.
func FreePort(others []task.Task) int {
	const firstPort = 21000
	taken := map[int]bool{}
	for _, t := range others {
		if t.Open() || len(t.Effects) > 0 {
			taken[t.Port] = true
		}
		for _, scratch := range t.Scratches {
			taken[scratch.Port] = true
		}
	}
	port := firstPort
	for taken[port] {
		port += task.PortsPerTask
	}
	return port
}
