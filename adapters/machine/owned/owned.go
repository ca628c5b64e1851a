// Package owned writes and removes pablo's files in folders that belong to other programs.
// It touches only those that carry its marker.
package owned

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Marker must be in every file's content.
const Marker = "pablo wrote this file"

// Notice is the Marker as a sentence for a comment.
const Notice = Marker + ". `pablo install` rewrites it and `pablo uninstall` removes it, unless you delete this line."

// ErrForeign is wrapped by the error for a file that is someone else's.
var ErrForeign = errors.New("pablo did not write it, and leaves it alone")

// Read returns a file of pablo's. It is empty if there is no file.
func Read(path string) (string, error) {
	info, err := os.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	// A link was made by the user, such as into their dotfiles.
	if !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s: %w", path, ErrForeign)
	}
	content, err := os.ReadFile(path)
	if err == nil && !strings.Contains(string(content), Marker) {
		return "", fmt.Errorf("%s: %w", path, ErrForeign)
	}
	return string(content), err
}

// Write puts the whole file in place at once.
func Write(path, content string) error {
	if have, err := Read(path); err != nil || have == content {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	partial, err := os.CreateTemp(filepath.Dir(path), ".pablo-*")
	if err != nil {
		return err
	}
	defer os.Remove(partial.Name())
	_, err = partial.WriteString(content)
	if err := errors.Join(err, partial.Chmod(0o644), partial.Close()); err != nil {
		return err
	}
	return os.Rename(partial.Name(), path)
}

// Remove reports whether there was a file of pablo's to remove. Anyone else's is no error.
func Remove(path string) (removed bool, _ error) {
	content, err := Read(path)
	if errors.Is(err, ErrForeign) {
		return false, nil
	}
	if err != nil || content == "" {
		return false, err
	}
	return true, os.Remove(path)
}
