//go:build realtools && linux

package measure

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// Each task has 20,000 new lines in 200 files of its worktree. The time is from the key to the first line on the terminal.
func BenchmarkFromKeyToLongDiff(b *testing.B) {
	const files, linesEach = 200, 100
	m := newComputer(b, repositories)
	for id := range repositories {
		worktree := strings.TrimSpace(m.run("pablo", "path", fmt.Sprint(id+1)))
		for file := range files {
			code := "// broke-1\n" + strings.Repeat(fmt.Sprintf("\tif sum, err := price(order, %d); err != nil { // in cents\n", file), linesEach-1)
			m.must(os.WriteFile(filepath.Join(worktree, fmt.Sprintf("file%03d.go", file)), []byte(code), 0o600))
		}
		m.run("git", "-C", worktree, "add", ".")
		m.run("git", "-C", worktree, "commit", "--message", "Add much")
	}
	var waits []time.Duration
	for range 9 {
		s := m.openCockpit()
		time.Sleep(time.Second) // the first poll
		pressed := time.Now()
		_, err := s.terminal.WriteString("=")
		m.must(err)
		var drawn any
		m.await("the diff", func() (found bool) { drawn, found = s.broken.Load("broke-1"); return found })
		waits = append(waits, drawn.(time.Time).Sub(pressed))
		m.quit(s)
	}
	b.ReportMetric(milliseconds(median(waits)), "ms-to-open")
}
