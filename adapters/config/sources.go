package config

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"
)

const largestFile = 256 << 10

// sources remembers all that one load read. They are compared by content: the files are small,
// and a quick second edit can leave size and time as they were.
type sources struct {
	unchanged []func() bool
}

func (s *sources) changed() bool {
	return slices.ContainsFunc(s.unchanged, func(unchanged func() bool) bool { return !unchanged() })
}

func (s *sources) text(path string) (string, error) {
	return watch(s, func() (string, error) { return readText(path) })
}

func (s *sources) tomlFilesIn(dir string) ([]string, error) {
	return watch(s, func() ([]string, error) { return tomlFilesIn(dir) })
}

func watch[Content string | []string](s *sources, read func() (Content, error)) (Content, error) {
	content, err := read()
	before := fmt.Sprint(content, err)
	s.unchanged = append(s.unchanged, func() bool { return fmt.Sprint(read()) == before })
	return content, err
}

// readText returns UTF-8 with no byte-order mark and no carriage return. Its errors leave the path to the caller.
func readText(path string) (string, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		if target, linkErr := os.Readlink(path); linkErr == nil && errors.Is(err, fs.ErrNotExist) {
			return "", fmt.Errorf("it is a link to %s, which does not exist: mend or remove the link", target)
		}
		return "", unreadable(err)
	case !info.Mode().IsRegular():
		return "", errors.New("it is not a regular file")
	case info.Size() > largestFile:
		return "", fmt.Errorf("it is too large, at %d KB where the limit is %d KB: check that it is the right file", info.Size()>>10, largestFile>>10)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return "", unreadable(err)
	}
	if bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff")) || bytes.IndexByte(data, 0) >= 0 {
		return "", errors.New("it is UTF-16, or not text at all: save it as UTF-8")
	}
	if !utf8.Valid(data) {
		line := slices.IndexFunc(bytes.Split(data, []byte("\n")), func(line []byte) bool { return !utf8.Valid(line) })
		return "", fmt.Errorf("its line %d is not UTF-8: save it as UTF-8", line+1)
	}
	content := strings.TrimLeft(string(data), "\ufeff")
	return strings.ReplaceAll(strings.ReplaceAll(content, "\r\n", "\n"), "\r", "\n"), nil
}

func tomlFilesIn(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, unreadable(err)
	}
	var paths []string
	for _, entry := range entries {
		if name := entry.Name(); strings.HasSuffix(name, ".toml") && !isDropping(name) {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	return paths, nil
}

// isDropping knows the files that Emacs and macOS leave beside others. A repository's name may well begin with a dot.
func isDropping(name string) bool {
	return strings.HasPrefix(name, ".#") || strings.HasPrefix(name, "._")
}

func unreadable(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("it cannot be read: %w", err)
}
