package recap

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"pablo/core/lists"
	"pablo/core/task"
)

// Stats are figures on the user's own tasks in a period.
type Stats struct {
	Period
	// Tasks were open at some time in it.
	Tasks, Merged int
	// ToMerge is the median time from a task's start to its merge.
	ToMerge time.Duration
	// States and Agents have the greatest first.
	States []StateTime
	// Rounds counts the times that a pull request went to its reviewers, and SentBack those that ended in feedback.
	Rounds, SentBack int
	// RedCI and FailedQA count the times that a task entered those states.
	RedCI, FailedQA int
	Agents          []AgentCost
	// Cost includes the agents that worked on other people's pull requests.
	Cost task.USD
}

// StateTime is how long tasks have been in a state, all together.
type StateTime struct {
	State task.State
	// Names has two where projects call it differently.
	Names []string
	Time  time.Duration
	Tasks int
}

// AgentCost is what the runs of an agent or a workflow have cost.
type AgentCost struct {
	Name task.Agent
	Runs int
	Cost task.USD
}

// NewStats adds the period up. A run counts on the day that it ended.
func NewStats(records []Record, runs []task.Run, period Period) Stats {
	stats, states := Stats{Period: period}, map[task.State]StateTime{}
	var toMerge []time.Duration
	for _, r := range records {
		if r.OnlyWatched() || !period.Concerns(r.Task) {
			continue
		}
		stats.Tasks++
		if r.mergedIn(period) {
			toMerge = append(toMerge, max(0, r.Since.Sub(r.began())))
		}
		for state, spent := range r.timeInStates(period) {
			names := lists.Union(states[state].Names, r.Naming.Of(state))
			states[state] = StateTime{State: state, Names: names, Time: states[state].Time + spent, Tasks: states[state].Tasks + 1}
		}
		stats.count(r.History)
	}
	stats.Merged, stats.ToMerge = len(toMerge), median(toMerge)
	stats.States = slices.SortedFunc(maps.Values(states), func(a, b StateTime) int { return cmp.Or(cmp.Compare(b.Time, a.Time), cmp.Compare(a.State, b.State)) })
	agents := map[task.Agent]AgentCost{}
	for _, run := range runs {
		if run.Name != task.Setup && !run.Started.IsZero() && (run.Ended.IsZero() || period.has(run.Ended)) {
			agents[run.Name] = AgentCost{Name: run.Name, Runs: agents[run.Name].Runs + 1, Cost: agents[run.Name].Cost + run.Usage.Cost}
			stats.Cost += run.Usage.Cost
		}
	}
	stats.Agents = slices.SortedFunc(maps.Values(agents), func(a, b AgentCost) int { return cmp.Or(cmp.Compare(b.Cost, a.Cost), cmp.Compare(a.Name, b.Name)) })
	return stats
}

// began is before the task's own start if its pull request was adopted.
func (r Record) began() time.Time {
	if opened := r.PR.Created; !opened.IsZero() && opened.Before(r.Created) {
		return opened
	}
	return r.Created
}

func (r Record) timeInStates(p Period) map[task.State]time.Duration {
	spent := map[task.State]time.Duration{}
	for i, move := range r.History {
		left := p.Until
		if i+1 < len(r.History) {
			left = r.History[i+1].At
		}
		if stay := min(left.Sub(move.At), left.Sub(p.Since)); stay > 0 && move.To != task.Closed {
			spent[move.To] += stay
		}
	}
	return spent
}

func (s *Stats) count(history []task.Transition) {
	inRound := false // red CI or parking only interrupts one
	for _, move := range history {
		begins := move.To == task.WaitingReview && !inRound
		inRound = move.To == task.WaitingReview || inRound && slices.Contains([]task.State{task.CIRed, task.ReadyToReview, task.Waiting}, move.To)
		switch {
		case !s.has(move.At):
		case begins:
			s.Rounds++
		case arrives(move, task.RequestChanges):
			s.SentBack++
		case arrives(move, task.CIRed):
			s.RedCI++
		case arrives(move, task.TestingFailed):
			s.FailedQA++
		}
	}
}

func median(all []time.Duration) time.Duration {
	if len(all) == 0 {
		return 0
	}
	slices.Sort(all)
	return (all[(len(all)-1)/2] + all[len(all)/2]) / 2
}
