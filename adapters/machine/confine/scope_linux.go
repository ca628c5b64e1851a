package confine

import (
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// scoped calls start on a thread whose children cannot reach abstract sockets, such as the X server's. Those belong
// to the network, which stays open, so no mount hides them. Before Linux 6.12 they stay open too.
func scoped(start func() error) error {
	done := make(chan error)
	go func() {
		// The thread is never unlocked, so it ends with its restriction. It has to outlast bubblewrap, which dies with it.
		runtime.LockOSThread()
		scope := unix.LandlockRulesetAttr{Scoped: unix.LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET}
		if ruleset, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&scope)), unsafe.Sizeof(scope), 0); errno == 0 {
			_ = unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
			_, _, _ = unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, ruleset, 0, 0)
			unix.Close(int(ruleset))
		}
		done <- start()
	}()
	return <-done
}
