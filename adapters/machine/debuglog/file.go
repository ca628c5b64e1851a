package debuglog

import (
	"os"
	"syscall"
)

// rotateAt is the size at which the file replaces the previous one, whose name ends in ".1".
const rotateAt = 2 << 20

// appendCapped opens the file for each line, so that it follows another process's rotation.
// One write in append mode cannot be mixed with another's.
func appendCapped(path string, line []byte) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0o600)
	if err != nil {
		return
	}
	defer file.Close()
	opened, err := file.Stat()
	if err != nil {
		return
	}
	// A file that cannot be rotated stops growing.
	if opened.Size() < 2*rotateAt {
		_, _ = file.Write(line)
	}
	if opened.Size() < rotateAt || syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) != nil {
		return
	}
	// Another process may have rotated it since it was opened.
	if current, err := os.Stat(path); err == nil && os.SameFile(opened, current) {
		_ = os.Rename(path, path+".1")
	}
}
