//go:build linux

package chaos

import (
	"flag"
	"math/rand/v2"
	"testing"
	"time"
)

var firstSeed = flag.Uint64("seed", 1, "the seed of the moments at which processes are killed")

func TestKilledAtRandomMoments(t *testing.T) {
	t.Parallel()
	killAtRandom(t, *firstSeed, 20)
}

// killer ends each step up to a few times in a row, so that recoveries are cut off too.
type killer struct {
	*machine
	random *rand.Rand
	// takes is how long each step is thought to take.
	takes map[string]time.Duration
	// kills counts those that found a process alive, by what it was doing.
	kills map[string]int
	total int
}

func killAtRandom(t *testing.T, seed uint64, kills int) {
	k := &killer{machine: newMachine(t, t.TempDir()), random: rand.New(rand.NewPCG(seed, 0)), takes: map[string]time.Duration{}, kills: map[string]int{}}
	defer func() { t.Logf("seed %d: %d kills in %d tasks: %v", seed, k.total, len(k.repo.Pulls()), k.kills) }()
	for end := ending(seed); k.total < kills; end++ {
		k.live(end%endings, k.strike)
	}
}

func (k *killer) strike(s step) {
	const inARow = 10
	if k.takes[s.name] == 0 {
		k.takes[s.name] = k.gauge()
	}
	for range inARow {
		began, p := time.Now(), k.spawn(s.args...)
		select {
		case <-p.ended:
			k.takes[s.name] = (k.takes[s.name] + time.Since(began)) / 2
			k.wait(p)
			k.killSupervisors()
			return
		case <-time.After(time.Duration(k.random.Float64() * float64(k.takes[s.name]))):
		}
		// Alone, pablo leaves its git or gh running, and the next try races that.
		_ = p.Process.Kill()
		if k.random.IntN(2) == 0 {
			k.cutPower()
			k.notef("the power is cut")
		}
		if k.wait(p).status < 0 {
			k.count(s.name, 1)
		}
		k.takes[s.name] += k.takes[s.name] / 8
		if k.random.IntN(3) == 0 {
			k.killSupervisors()
		}
	}
}

// gauge guesses a step's time from that of a dry run, so that the kills spread over it on any machine.
func (k *killer) gauge() time.Duration {
	began := time.Now()
	k.pablo("--once", "--dry-run")
	return 3 * time.Since(began)
}

func (k *killer) killSupervisors() {
	time.Sleep(time.Duration(k.random.IntN(40)) * time.Millisecond)
	if killed := k.kill("\x00supervise\x00"); killed > 0 {
		k.notef("a supervisor is killed")
		k.count("supervisor", killed)
	}
}

func (k *killer) count(what string, kills int) {
	k.kills[what] += kills
	k.total += kills
}
