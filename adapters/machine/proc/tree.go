package proc

import (
	"os"
	"slices"
	"syscall"
	"time"
)

// TagVariable carries a Command's Tag.
const TagVariable = "PABLO_RUN_TAG"

const (
	// termGrace lets git remove its lock files, and a harness save its session.
	termGrace = 2 * time.Second
	killGrace = 2 * time.Second
	lookEvery = 20 * time.Millisecond
)

// process is one live row of the process table.
type process struct {
	pid, parent, group int
	tagged             bool
}

// KillTagged ends every process that carries the tag, with its descendants, and waits for them.
func KillTagged(tag string) error {
	if tag == "" {
		return nil
	}
	return killTree(0, tag, false)
}

// Terminate asks one process to end.
func Terminate(pid int) error {
	if pid <= 0 {
		return os.ErrProcessDone // to kill(2), these mean whole groups
	}
	return syscall.Kill(pid, syscall.SIGTERM)
}

// interrupt waits a moment for the process to end by itself.
func interrupt(process *os.Process, wrapper bool) {
	signal := syscall.SIGINT
	if wrapper {
		signal = 0
		if !interruptGrandchildren(process.Pid) {
			return
		}
	}
	for start := time.Now(); time.Since(start) < termGrace && process.Signal(signal) == nil; time.Sleep(lookEvery) {
		signal = 0 // only asks whether it is still there
	}
}

func interruptGrandchildren(root int) (found bool) {
	table, _ := processes("") // with none, the tree is ended less gently
	for _, p := range table {
		if slices.ContainsFunc(table, func(parent process) bool { return parent.pid == p.parent && parent.parent == root }) {
			found = syscall.Kill(p.pid, syscall.SIGINT) == nil || found
		}
	}
	return found
}

// killTree ends root, its group, the tagged processes and all their descendants. The group alone
// is not enough, since agents run their shells in sessions of their own.
func killTree(root int, tag string, wrapper bool) error {
	sent := map[int]syscall.Signal{}
	for start := time.Now(); time.Since(start) < termGrace+killGrace; time.Sleep(lookEvery) {
		table, err := processes(tag)
		if err != nil {
			if root > 0 {
				_ = syscall.Kill(-root, syscall.SIGKILL)
			}
			return err
		}
		// Those already signalled stay members after their parent has died.
		members := descendants(table, func(p process) bool {
			return p.tagged || sent[p.pid] != 0 || root > 0 && (p.pid == root || p.group == root)
		})
		if len(members) == 0 {
			break
		}
		signal := syscall.SIGTERM
		if time.Since(start) > termGrace {
			signal = syscall.SIGKILL
		}
		for pid := range members {
			spared := wrapper && pid == root && signal == syscall.SIGTERM
			if sent[pid] != signal && !spared {
				sent[pid] = signal
				_ = syscall.Kill(pid, signal) // it may have just ended
			}
		}
	}
	return nil
}

func descendants(table []process, isRoot func(process) bool) map[int]bool {
	members := map[int]bool{}
	for grew := true; grew; {
		grew = false
		for _, p := range table {
			if !members[p.pid] && p.pid != os.Getpid() && (members[p.parent] || isRoot(p)) {
				members[p.pid], grew = true, true
			}
		}
	}
	return members
}
