package store

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

func suspended(pid int) bool {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid)) // a process that has ended has none
	return bytes.HasPrefix(stat[bytes.LastIndexByte(stat, ')')+1:], []byte(" T"))
}

// lockedBy asks the kernel which process has a file's flock. It is zero if that is not known.
func lockedBy(path string) int {
	var file unix.Stat_t
	if unix.Stat(path, &file) != nil {
		return 0
	}
	id := fmt.Sprintf("%02x:%02x:%d", unix.Major(file.Dev), unix.Minor(file.Dev), file.Ino)
	table, _ := os.ReadFile("/proc/locks")
	for line := range strings.Lines(string(table)) {
		// Such as "1: FLOCK ADVISORY WRITE 4242 fe:01:1234 0 EOF". A waiter's line has an arrow after its number.
		if fields := strings.Fields(line); len(fields) > 5 && fields[1] == "FLOCK" && fields[5] == id {
			pid, _ := strconv.Atoi(fields[4])
			return pid
		}
	}
	return 0
}
