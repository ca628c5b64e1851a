package proc

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"
)

const (
	// execGrace is ample for a process to load its next program.
	execGrace = time.Second
	// environRoom takes a usual environment in one read, which an exec cannot cut short.
	environRoom = 128 << 10
	// The kernel's PF_EXITING and PF_KTHREAD.
	exitingOrKernel = 0x4 | 0x200000
)

func processes(tag string) ([]process, error) {
	entries, err := os.ReadDir("/proc")
	if err != nil {
		return nil, fmt.Errorf("listing processes: %w", err)
	}
	marker := []byte(TagVariable + "=" + tag + "\x00")
	var environ bytes.Buffer
	var table []process
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		stat, alive := readStat(pid)
		if !alive {
			continue
		}
		p := process{pid: pid, parent: stat.parent, group: stat.group}
		if tag != "" {
			readEnviron(pid, &environ)
			p.tagged = bytes.Contains(environ.Bytes(), marker)
		}
		table = append(table, p)
	}
	return table, nil
}

// readEnviron waits for a process that is in the middle of an exec, when the kernel shows an empty environment.
func readEnviron(pid int, into *bytes.Buffer) {
	into.Reset()
	into.Grow(environRoom)
	for start := time.Now(); time.Since(start) < execGrace; time.Sleep(time.Millisecond) {
		file, err := os.Open("/proc/" + strconv.Itoa(pid) + "/environ")
		if err != nil {
			return // it has ended, or is another user's
		}
		size, _ := into.ReadFrom(file)
		file.Close()
		if size > 0 {
			return
		}
		if stat, alive := readStat(pid); !alive || stat.hasNoEnviron {
			return
		}
	}
}

type status struct {
	parent, group int
	hasNoEnviron  bool
}

func readStat(pid int) (_ status, alive bool) {
	// These count from the field after the name, which is the third in proc_pid_stat(5).
	const state, parent, group, flags, startCode, envStart, envEnd = 0, 1, 2, 6, 23, 47, 48
	line, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	fields := strings.Fields(string(line[bytes.LastIndexByte(line, ')')+1:]))
	if err != nil || len(fields) <= flags || fields[state] == "Z" {
		return status{}, false
	}
	number := func(field int) int {
		n, _ := strconv.Atoi(fields[field])
		return n
	}
	// An exec sets the start of the code after the environment.
	empty := len(fields) <= envEnd || fields[startCode] != "0" && fields[envStart] == fields[envEnd]
	return status{parent: number(parent), group: number(group), hasNoEnviron: empty || number(flags)&exitingOrKernel != 0}, true
}
