//go:build linux

package chaos

import "testing"

func TestManyAtOnce(t *testing.T) {
	t.Parallel()
	crowd(t, 4, merged)
}

// crowd has half of the processes take the same step at once, while the others poll and read. All must succeed.
func crowd(t *testing.T, size int, end ending) {
	m := newMachine(t, t.TempDir())
	m.live(end, func(s step) {
		var running []*process
		for n := range size {
			running = append(running, m.spawn([][]string{s.args, {"--once"}, s.args, {"tasks"}}[n%4]...))
		}
		for _, p := range running {
			if m.wait(p).status != 0 {
				m.failf("one of %d processes failed", size)
			}
		}
	})
}
