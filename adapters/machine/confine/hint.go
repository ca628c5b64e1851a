package confine

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"pablo/adapters/machine/files"
	"pablo/adapters/machine/proc"
	"pablo/core/sandbox"
)

// Explain adds a Hint to the error of a program that has failed.
func (b *Box) Explain(err error) error {
	if failure, ran := errors.AsType[*proc.Error](err); ran {
		if hint := b.Hint(failure.Stderr); hint != "" {
			return fmt.Errorf("%w (%s)", err, hint)
		}
	}
	return err
}

// Hint names the last path in a failed program's output that it could have used outside. It is empty if there is none.
func (b *Box) Hint(output string) string {
	home := os.Getenv("HOME")
	for _, blocked := range slices.Backward(sandbox.Complaints(output, home)) {
		if blocked.Writing && !files.Exists(blocked.Path) {
			blocked.Path = filepath.Dir(blocked.Path)
		}
		info, err := os.Stat(blocked.Path)
		if err != nil {
			continue
		}
		blocked.Writing = blocked.Writing || info.Mode()&fs.ModeSocket != 0
		path := b.resolve(blocked.Path)
		rule := b.layout.At(path)
		// No setting opens the repository's own folder, and a folder such as / or /tmp is never the answer.
		unopenable := sandbox.Within(b.repository.Shared, path) || sandbox.Within(path, b.resolve(home)) || sandbox.Within("/dev", path) || sandbox.Within("/proc", path)
		private := rule.From != "" && (rule.Path == path || rule.Make)
		if !unopenable && !private && (!rule.Real() || blocked.Writing && rule.Access == sandbox.Read) {
			return b.policy.Hint(blocked, home)
		}
	}
	return ""
}
