package files_test

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"pablo/adapters/machine/files"
	"pablo/core/expect"
	"pablo/core/fault"
	"pablo/core/task"
)

const mib = 1 << 20

func appendLog(t *testing.T, disk *files.Disk, id task.RunID, text string) {
	t.Helper()
	log, err := disk.AppendLog(id)
	expect.OK(t, err)
	_, err = io.WriteString(log, text)
	expect.OK(t, errors.Join(err, log.Close()))
}

func readLog(t *testing.T, disk *files.Disk) string {
	t.Helper()
	log, err := disk.OpenLog(1)
	expect.OK(t, err)
	defer log.Close()
	content, err := io.ReadAll(log)
	expect.OK(t, err)
	return string(content)
}

func TestLogCanBeFollowed(t *testing.T) {
	t.Parallel()
	state := t.TempDir()
	disk := files.New(state)
	if _, err := disk.OpenLog(1); !errors.Is(err, fault.ErrNotFound) {
		t.Fatalf("got %v, want not found", err)
	}
	appendLog(t, disk, 1, "")
	reader, err := disk.OpenLog(1)
	expect.OK(t, err)
	defer reader.Close()
	for _, line := range []string{"one\n", "two\n"} {
		appendLog(t, disk, 1, line)
		got, err := io.ReadAll(reader)
		expect.OK(t, err)
		expect.Equal(t, string(got), line)
	}
	expect.Equal(t, mode(t, state, "runs/1"), 0o700)
	expect.Equal(t, mode(t, state, "runs/1/log"), 0o600)
}

func TestLogAtTheCapIsWhole(t *testing.T) {
	t.Parallel()
	disk, text := files.New(t.TempDir()), strings.Repeat("1234567\n", mib)
	appendLog(t, disk, 1, text)
	expect.Equal(t, readLog(t, disk) == text, true)
}

func TestLongLogKeepsBothEnds(t *testing.T) {
	t.Parallel()
	var text strings.Builder
	for i := 0; text.Len() < 13*mib; i++ {
		fmt.Fprintf(&text, "%050d\n", i)
	}
	disk := files.New(t.TempDir())
	appendLog(t, disk, 1, text.String())

	start, rest, _ := strings.Cut(readLog(t, disk), "\n[pablo left out ")
	count, end, _ := strings.Cut(rest, " bytes here]\n")
	expect.Equal(t, strings.HasPrefix(text.String(), start), true)
	expect.Equal(t, strings.HasSuffix(text.String(), "\n"+end), true)
	expect.Equal(t, count, strconv.Itoa(text.Len()-len(start)-len(end)))

	appendLog(t, disk, 1, text.String()+"the last word\n")
	log := readLog(t, disk)
	if len(log) > 8*mib+32<<10 || !strings.HasSuffix(log, "the last word\n") {
		t.Errorf("reopened, the log has %d bytes and ends in %q", len(log), log[len(log)-20:])
	}
}

func TestLogUsesLittleMemory(t *testing.T) { // not parallel: it counts the whole process's allocations
	log, err := files.New(t.TempDir()).AppendLog(1)
	expect.OK(t, err)
	chunk := make([]byte, mib)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for range 40 {
		_, err := log.Write(chunk)
		expect.OK(t, err)
	}
	expect.OK(t, log.Close())
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; used > mib/4 {
		t.Errorf("allocated %d bytes", used)
	}
}

func TestLogTakesConcurrentWriters(t *testing.T) {
	t.Parallel()
	disk := files.New(t.TempDir())
	log, err := disk.AppendLog(1)
	expect.OK(t, err)
	var writers sync.WaitGroup
	for i := range 8 {
		writers.Go(func() {
			line := strings.Repeat(strconv.Itoa(i), 8<<10-1) + "\n"
			for range 120 {
				if _, err := io.WriteString(log, line); err != nil {
					t.Error(err)
				}
			}
		})
	}
	writers.Wait()
	expect.OK(t, errors.Join(log.Close(), log.Close()))
	lines := strings.Fields(readLog(t, disk))
	expect.Equal(t, len(lines), 8*120)
	for _, line := range lines {
		expect.Equal(t, strings.Count(line, line[:1]), 8<<10-1)
	}
	if _, err := log.Write([]byte("late")); !errors.Is(err, os.ErrClosed) {
		t.Errorf("a write after Close gave %v", err)
	}
}

func TestEvidenceTakesAnyName(t *testing.T) {
	t.Parallel()
	disk := files.New(t.TempDir())
	dir, err := disk.EvidenceDir(3)
	expect.OK(t, err)
	plain := regexp.MustCompile(`^\w[\w.-]{0,120}$`)
	written := map[string]string{}
	names := []string{"unit.log", "unit.log", "../../log", "..", "", "検査.log", "-rf", "a\x00b\n", "test (linux) / go", strings.Repeat("x", 999) + ".log"}
	for i, name := range names {
		file, path, err := disk.CreateEvidence(3, name)
		expect.OK(t, err)
		if filepath.Dir(path) != dir || !plain.MatchString(filepath.Base(path)) {
			t.Errorf("%q went to %q", name, path)
		}
		written[path] = strconv.Itoa(i)
		_, err = io.WriteString(file, written[path])
		expect.OK(t, errors.Join(err, file.Close()))
	}
	expect.Equal(t, len(written), len(names))
	expect.Equal(t, read(t, dir, "unit.log")+read(t, dir, "unit-2.log"), "01")
}

func TestPrune(t *testing.T) {
	t.Parallel()
	type run struct{ days, megabytes int }
	for name, c := range map[string]struct {
		runs  []run
		spare []task.RunID
		left  []task.RunID
	}{
		"no runs": {},
		"by age":  {runs: []run{{40, 1}, {31, 1}, {29, 1}}, spare: []task.RunID{1}, left: []task.RunID{1, 3}},
		"by size": {runs: []run{{9, 150}, {1, 150}, {5, 150}, {3, 150}}, spare: []task.RunID{1}, left: []task.RunID{1, 2, 4}},
	} {
		t.Run(name, func(t *testing.T) {
			state := t.TempDir()
			disk := files.New(state)
			for i, run := range c.runs {
				appendLog(t, disk, task.RunID(i+1), "")
				log, then := filepath.Join(state, "runs", strconv.Itoa(i+1), "log"), time.Now().AddDate(0, 0, -run.days)
				expect.OK(t, errors.Join(os.Truncate(log, int64(run.megabytes)*1e6), os.Chtimes(log, then, then), os.Chtimes(filepath.Dir(log), then, then)))
			}
			expect.OK(t, disk.Prune(c.spare))
			var left []task.RunID
			for i := range c.runs {
				if disk.Exists(filepath.Join(state, "runs", strconv.Itoa(i+1))) {
					left = append(left, task.RunID(i+1))
				}
			}
			expect.Equal(t, left, c.left)
		})
	}
}

func TestPruneCaches(t *testing.T) {
	t.Parallel()
	state := t.TempDir()
	disk := files.New(state)
	for project, cache := range map[string]struct{ days, gigabytes int }{"fresh": {29, 9}, "huge": {1, 11}, "unused": {31, 0}, "used": {31, 0}} {
		dir, then := filepath.Join(state, "caches", project), time.Now().AddDate(0, 0, -cache.days)
		file := filepath.Join(dir, "go", "module")
		expect.OK(t, errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, nil, 0o600), os.Truncate(file, int64(cache.gigabytes)*1e9)))
		expect.OK(t, errors.Join(os.Chmod(filepath.Dir(file), 0o500), os.Chtimes(dir, then, then)))
	}
	t.Cleanup(func() { expect.OK(t, files.RemoveTree(state)) })
	left := func() []string {
		names, err := fs.Glob(os.DirFS(state), "caches*/*")
		expect.OK(t, err)
		return names
	}
	disk.UseCaches("used")
	expect.OK(t, disk.Prune([]task.RunID{1}))
	expect.Equal(t, len(left()), 4)
	expect.OK(t, disk.Prune(nil))
	expect.Equal(t, left(), []string{"caches/fresh", "caches/used"})
}
