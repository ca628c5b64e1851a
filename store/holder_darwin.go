package store

import "golang.org/x/sys/unix"

func suspended(pid int) bool {
	const stopped = 4 // SSTOP in sys/proc.h
	process, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	return err == nil && process.Proc.P_stat == stopped
}

// lockedBy is zero, since this kernel does not say who has a flock.
func lockedBy(string) int { return 0 }
