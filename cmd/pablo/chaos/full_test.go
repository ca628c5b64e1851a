//go:build linux && realtools

package chaos

import (
	"fmt"
	"testing"

	"pablo/adapters/forge/github/githubtest"
)

func TestRealThousandKills(t *testing.T) {
	t.Parallel()
	const machines = 4
	for seed := *firstSeed; seed < *firstSeed+machines; seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			killAtRandom(t, seed, 1000/machines)
		})
	}
}

func TestRealSixteenAtOnce(t *testing.T) {
	t.Parallel()
	for end := range endings {
		crowd(t, 16, end)
	}
}

func TestRealDiskThatFillsAtEveryPoint(t *testing.T) {
	t.Parallel()
	var rooms []int64
	for room := int64(0); room < 200; room += 1 + room/10 {
		rooms = append(rooms, room)
	}
	fillDisk(t, mergedWithWork, rooms...)
}

func TestRealGHThatHangsOrNeverStopsPrinting(t *testing.T) {
	t.Parallel()
	m := newMachine(t, t.TempDir())
	m.live(merged, func(s step) {
		if s.name == "green" {
			m.blames(m.withGH("trap '' TERM; sleep 600 & wait", s), "did not answer")
			m.blames(m.withGH("exec yes", s), "printed more than")
		}
	})
}

func TestRealFiftyPullRequestsOnAForgeThatTimesOut(t *testing.T) {
	t.Parallel()
	heavyQueries(t, 50, githubtest.TooHeavy(3, githubtest.BadGateway))
}
