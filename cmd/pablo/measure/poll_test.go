//go:build realtools && linux

package measure

import (
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"

	"pablo/adapters/config"
	"pablo/adapters/forge/github"
	"pablo/adapters/forge/github/githubtest"
	"pablo/adapters/git"
	"pablo/adapters/machine/files"
	"pablo/adapters/machine/shell"
	"pablo/core/agent"
	"pablo/core/engine"
	"pablo/core/forge"
	"pablo/core/poll"
	"pablo/core/settings"
	"pablo/core/task"
	"pablo/core/tracker"
	"pablo/store"
)

func BenchmarkQuietPollOf50(b *testing.B) {
	const rounds = 7
	m := newComputer(b, 50)
	before := m.forge.Requests()
	poll := medians(rounds, func() { m.run("pablo", "--once") })[0]
	b.ReportMetric(float64(m.forge.Requests()-before)/rounds, "gh-processes")
	// The least that asking for each could cost: one gh, with a query far smaller than that of `gh pr view`.
	each := medians(3, func() {
		for _, pull := range m.pulls {
			ref := pull.Ref()
			m.run("gh", "api", "graphql", "-f", `query={repository(owner:"acme",name:"`+ref.Repo.Name+`"){pullRequest(number:`+strconv.Itoa(ref.Number)+`){state isDraft}}}`)
		}
	})[0]
	b.ReportMetric(milliseconds(poll), "ms")
	b.ReportMetric(float64(each)/float64(poll), "times-as-fast-as-one-gh-each")
}

func BenchmarkQuietPollOf500Against50(b *testing.B) {
	machines := []*computer{newComputer(b, 50), newComputer(b, 500)}
	peaks := make([][]float64, len(machines))
	poll := func(i int) func() {
		return func() {
			cmd := machines[i].command("pablo", "--once")
			machines[i].must(cmd.Start())
			peaks[i] = append(peaks[i], machines[i].peakUntilEnd(cmd.Process.Pid).peak)
			machines[i].must(cmd.Wait())
		}
	}
	times := medians(7, poll(0), poll(1))
	b.ReportMetric(float64(times[1])/float64(times[0]), "times-the-time")
	b.ReportMetric(median(peaks[1])/median(peaks[0]), "times-the-memory")
}

func BenchmarkPollAfterACommentOnALargePull(b *testing.B) {
	m := newComputer(b, repositories)
	pull, many := m.pulls[0], make([]githubtest.Check, 300)
	for i := range many {
		many[i] = githubtest.Check{Name: fmt.Sprint("shard ", i), State: task.CheckSuccess}
	}
	pull.SetChecks(many...)
	for i := range 1000 {
		pull.Comment("reviewer-a", fmt.Sprint("Note ", i))
	}
	m.run("pablo", "--once")
	pull.Comment("reviewer-a", "Is this still wanted?")
	before := m.forge.Requests()
	m.run("pablo", "--once")
	b.ReportMetric(float64(m.forge.Requests()-before), "gh-processes")
}

// The engine runs in this process, so that its clock can be turned through the hour.
func BenchmarkPointsOfAnHour(b *testing.B) {
	b.Run("calm", func(b *testing.B) { pointsOfAnHour(b, false) })
	b.Run("checks-always-running", func(b *testing.B) { pointsOfAnHour(b, true) })
}

// With running, a check begins each minute, and takes two.
func pointsOfAnHour(b *testing.B, running bool) {
	m := newComputer(b, 50)
	for _, pull := range m.pulls {
		issue := m.forge.Repo(pull.Ref().Repo.String()).AddIssue("Be quicker", "")
		m.run("pablo", "link", pull.URL(), issue.URL())
	}
	var counting sync.Mutex
	points := 0
	m.forge.Fail(func(request githubtest.Request, answer func() githubtest.Reply) githubtest.Reply {
		counting.Lock()
		points += cost(b, request.Body)
		counting.Unlock()
		return answer()
	})
	now, state := time.Now(), m.at("pablo", "state")
	gh, disk := github.Options{Program: m.at("bin", "gh"), Env: m.env}, files.New(state)
	e := engine.On(engine.Ports{
		Config: config.New(config.Paths{Config: m.at("pablo"), State: state}, config.Choices{Harnesses: []task.Harness{agent.Command}, Trackers: []task.Tracker{task.GitHubTracker}}),
		Store:  store.New(state), Locks: store.NewLocks(state), Git: git.New(git.Options{Env: m.env}), Files: disk, RunFiles: disk, Shell: shell.Shell{},
		Forges: map[task.Forge]forge.Forge{task.GitHub: github.NewForge(gh)}, Trackers: map[task.Tracker]tracker.Tracker{task.GitHubTracker: github.NewIssues(gh)},
		Clock: func() time.Time { return now },
	})
	var pace poll.Pace
	var request poll.Request
	changed, minutes, inboxes := 0, 0, 0
	for elapsed := time.Duration(0); elapsed < time.Hour; {
		// A tenth a minute, spread over the polls, which is the dearer way.
		for ; changed <= int(elapsed.Minutes()*float64(len(m.pulls))/10); changed++ {
			m.pulls[changed%len(m.pulls)].Comment("reviewer-a", "Looking.")
		}
		for ; running && minutes <= int(elapsed.Minutes()); minutes++ {
			m.pulls[minutes%len(m.pulls)].SetChecks(checks(task.CheckSuccess)...)
			m.pulls[(minutes+2)%len(m.pulls)].SetChecks(checks(task.CheckInProgress)...)
		}
		report, err := e.Poll(b.Context(), request)
		if err != nil || len(report.Problems) > 0 || elapsed > 5*time.Minute && report.ChecksRunning != running {
			b.Fatal(err, report)
		}
		for ; inboxes <= int(elapsed.Minutes())/5; inboxes++ { // as the cockpit does
			_, err := e.RefreshInbox(b.Context(), "")
			m.must(err)
		}
		wait, quick := pace.Next(request, report, settings.Defaults().PollInterval)
		elapsed, now, request.Quick = elapsed+wait, now.Add(wait), quick
	}
	b.ReportMetric(float64(points), "points")
}

// cost follows GitHub's formula: a request for each connection and each node above it, a point for each hundred.
func cost(b *testing.B, body string) int {
	var request struct{ Query string }
	if json.Unmarshal([]byte(body), &request) != nil {
		return 0
	}
	document, err := parser.ParseQuery(&ast.Source{Input: request.Query})
	if err != nil {
		b.Error(err)
		return 0
	}
	var requests func(ast.SelectionSet) int
	requests = func(selections ast.SelectionSet) (sum int) {
		for _, selection := range selections {
			switch s := selection.(type) {
			case *ast.FragmentSpread:
				sum += requests(document.Fragments.ForName(s.Name).SelectionSet)
			case *ast.InlineFragment:
				sum += requests(s.SelectionSet)
			case *ast.Field:
				below := requests(s.SelectionSet)
				for _, argument := range s.Arguments {
					if size, err := strconv.Atoi(argument.Value.Raw); err == nil && (argument.Name == "first" || argument.Name == "last") {
						below = 1 + size*below
					}
				}
				sum += below
			}
		}
		return sum
	}
	return max(1, int(math.Round(float64(requests(document.Operations[0].SelectionSet))/100)))
}
