package files

import "path/filepath"

// CodeOwners is the first of the files that a worktree has and that can be read, or empty.
func (*Disk) CodeOwners(worktree string, places []string) string {
	top, err := filepath.EvalSymlinks(worktree)
	if err != nil {
		return ""
	}
	for _, place := range places {
		for _, path := range publishable(top, []string{filepath.Join(top, place)}) {
			if content, err := readText(path); err == nil {
				return string(content)
			}
		}
	}
	return ""
}
