//go:build realtools && linux

package measure

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"sync"
	"testing"
	"time"

	"github.com/creack/pty"

	"pablo/core/task"
)

// screen is a cockpit on a terminal that answers its questions, as real ones do.
type screen struct {
	cmd      *exec.Cmd
	terminal *os.File
	// firstFrame is how long it took for a task to be drawn.
	firstFrame time.Duration
	// broken maps each check named broke-N to when it was first drawn.
	broken *sync.Map
}

var brokenCheck = regexp.MustCompile(`broke-\d`)

func (m *computer) openCockpit() screen {
	s, start, drawn := screen{cmd: m.command("pablo"), broken: new(sync.Map)}, time.Now(), make(chan time.Duration, 1)
	terminal, err := pty.StartWithSize(s.cmd, &pty.Winsize{Cols: 120, Rows: 40})
	m.must(err)
	go func() {
		buffer := make([]byte, 64<<10)
		for seen := false; ; {
			n, err := terminal.Read(buffer)
			if err != nil {
				close(drawn)
				return
			}
			if bytes.Contains(buffer[:n], []byte("\x1b]11;?")) {
				_, _ = terminal.WriteString("\x1b]11;rgb:1111/1111/1111\x1b\\")
			}
			if bytes.Contains(buffer[:n], []byte("\x1b[c")) {
				_, _ = terminal.WriteString("\x1b[?62c")
			}
			for _, name := range brokenCheck.FindAll(buffer[:n], -1) {
				s.broken.LoadOrStore(string(name), time.Now())
			}
			if !seen && bytes.Contains(buffer[:n], []byte("Make part")) {
				seen = true
				drawn <- time.Since(start)
			}
		}
	}()
	s.terminal, s.firstFrame = terminal, <-drawn
	if s.firstFrame == 0 {
		m.b.Fatal("the cockpit ended without drawing a task")
	}
	return s
}

func (m *computer) quit(s screen) {
	_, err := s.terminal.WriteString("q")
	m.must(err)
	m.must(s.cmd.Wait())
	m.must(s.terminal.Close())
}

// cpuTime is the process's own, without its children's.
func cpuTime(pid int) (total time.Duration) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid))
	for _, thread := range threads {
		var running time.Duration
		stat, _ := os.ReadFile(thread)
		_, _ = fmt.Sscan(string(stat), &running) // the thread may have just ended
		total += running
	}
	return total
}

func BenchmarkCockpitOf500(b *testing.B) {
	const settling, idling = 8 * time.Second, 15 * time.Second
	m := newComputer(b, 500)
	m.configure(`poll.interval = "30s"`) // or the checks that have yet to settle would be polled while it should idle
	var firstFrames []time.Duration
	for range 9 {
		s := m.openCockpit()
		firstFrames = append(firstFrames, s.firstFrame)
		m.quit(s)
	}
	b.ReportMetric(milliseconds(median(firstFrames)), "first-frame-ms")

	s := m.openCockpit()
	defer m.quit(s)
	pid := s.cmd.Process.Pid
	time.Sleep(settling) // the first poll and the inbox
	before := cpuTime(pid)
	time.Sleep(idling)
	b.ReportMetric(100*float64(cpuTime(pid)-before)/float64(idling), "idle-%cpu")
	time.Sleep(time.Minute) // two more polls, and most of the wait for a third
	used := memoryOf(pid)
	b.ReportMetric(used.resident, "resident-MiB")
	b.ReportMetric(used.peak, "peak-resident-MiB")
	b.ReportMetric(used.own, "own-MiB")
}

// Nine checks fail two seconds apart, so that they are spread evenly over the wait between two polls.
func BenchmarkFromCheckToScreen(b *testing.B) {
	m := newComputer(b, 50)
	m.configure("states.ci-red.on_enter = []")
	failing := m.pulls[:9]
	for _, pull := range failing {
		pull.SetChecks(checks(task.CheckInProgress)...)
	}
	s := m.openCockpit()
	defer m.quit(s)
	ended := map[string]time.Time{}
	for i, pull := range failing {
		time.Sleep(2 * time.Second)
		red := checks(task.CheckFailure)
		red[0].Name = fmt.Sprint("broke-", i)
		pull.SetChecks(red...)
		ended[red[0].Name] = time.Now()
	}
	var waited time.Duration
	for name, at := range ended {
		var drawn any
		m.await(name, func() (found bool) { drawn, found = s.broken.Load(name); return found })
		waited += drawn.(time.Time).Sub(at)
	}
	b.ReportMetric(waited.Seconds()/float64(len(ended)), "s-on-average")
}

// Each check turns red just after a poll has looked, which is the worst moment.
func BenchmarkFromRedToAnalyst(b *testing.B) {
	const interval = 3 * time.Second
	m := newComputer(b, 50)
	m.configure(fmt.Sprintf("poll.interval = %q", interval))
	m.agent("touch " + m.at("started") + "; echo Looked.")
	defer m.quit(m.openCockpit())
	var worst time.Duration
	for _, pull := range m.pulls[:5] {
		time.Sleep(interval / 2)
		requests := m.forge.Requests()
		m.await("a poll", func() bool { return m.forge.Requests() > requests })
		time.Sleep(50 * time.Millisecond)
		turned := time.Now()
		pull.SetChecks(checks(task.CheckFailure)...)
		m.await("the analyst", func() bool { return os.Remove(m.at("started")) == nil })
		worst = max(worst, time.Since(turned))
	}
	b.ReportMetric(milliseconds(worst-interval), "ms-beyond-the-interval")
}
