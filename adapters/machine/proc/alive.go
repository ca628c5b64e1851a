package proc

import (
	"bytes"
	"fmt"
	"os"
	"runtime"
	"strings"
	"syscall"
)

// Alive reports whether the user has a process with that id. On Linux, started tells it from a later one with the
// same id: it is the start time of /proc/PID/stat, or empty if that is not known.
func Alive(pid int, started string) bool {
	if pid <= 0 || syscall.Kill(pid, 0) != nil {
		return false
	}
	if runtime.GOOS != "linux" {
		return true
	}
	const state, startTime = 0, 19
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid)) // it has no fields if it has just ended
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	return len(fields) > startTime && fields[state] != "Z" && (started == "" || started == fields[startTime])
}
