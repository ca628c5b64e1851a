package github

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"

	"pablo/core/forge"
	"pablo/core/task"
)

// probeNode has the few fields that tell whether a pull request has changed.
type probeNode struct {
	commonFields
	HeadRefOid       task.SHA
	BaseRefName      string
	Mergeable        string
	MergeStateStatus string
	ReviewDecision   string `gh:"optional"`
	IsInMergeQueue   bool
	AutoMergeRequest *struct{}
}

// checkCountsNode is a cheap summary of a commit's checks, which changes when they do.
type checkCountsNode struct {
	Counts *struct {
		Contexts struct {
			CheckRunCountsByState      []stateCount `gh:"optional"`
			StatusContextCountsByState []stateCount `gh:"optional"`
			// Nodes is the last check: a re-run that fails again may leave the counts as they were.
			Nodes nodes[struct {
				DatabaseID int64  `gh:"optional"`
				Context    string `gh:"optional"`
				CreatedAt  string `gh:"optional"`
			}]
		}
	}
	LastSuites list[struct {
		DatabaseID int64 `gh:"optional"`
		Status     string
		Conclusion string `gh:"optional"`
	}] `gh:"optional"`
}

type stateCount struct {
	State string
	Count int
}

func canonical(counts []stateCount) []stateCount {
	counts = slices.DeleteFunc(slices.Clone(counts), func(c stateCount) bool { return c.Count == 0 })
	slices.SortFunc(counts, func(a, b stateCount) int { return cmp.Compare(a.State, b.State) })
	return counts
}

// fingerprintParts is all that a fingerprint is made of. Checks come and go, and threads are resolved, without touching updatedAt.
type fingerprintParts struct {
	pull probeNode
	head checkCountsNode
	open []task.ThreadID
	// hidden tells checks that may not be read from none.
	hidden bool
}

// fingerprint begins with the digest of an open pull request's checks, so that a fetch can tell if those have changed.
func (p fingerprintParts) fingerprint() task.Fingerprint {
	n := p.pull
	facts := []any{n.URL, n.State, n.IsDraft, n.UpdatedAt.Unix(), n.HeadRefOid, n.HeadRefName, n.BaseRefName}
	if n.State != "OPEN" {
		return task.Fingerprint(digest(facts))
	}
	return task.Fingerprint(p.head.digest() + digest(facts, n.Mergeable, n.MergeStateStatus, n.ReviewDecision, n.IsInMergeQueue,
		n.AutoMergeRequest != nil, watchedThreads(p.open), p.hidden))
}

func (n checkCountsNode) digest() string {
	if n.Counts == nil {
		return digest(n.LastSuites.Nodes)
	}
	checks := n.Counts.Contexts
	return digest(n.LastSuites.Nodes, canonical(checks.CheckRunCountsByState), canonical(checks.StatusContextCountsByState), checks.Nodes)
}

// total is zero if the counts are withheld.
func (n checkCountsNode) total() (total int) {
	if n.Counts != nil {
		for _, some := range slices.Concat(n.Counts.Contexts.CheckRunCountsByState, n.Counts.Contexts.StatusContextCountsByState) {
			total += some.Count
		}
	}
	return total
}

func digest(parts ...any) string {
	sum := sha256.Sum256(fmt.Appendln(nil, parts...))
	return hex.EncodeToString(sum[:8])
}

func (in *inquiry) withholdsCheckCounts() bool { return in.withholds("counts", "lastSuites") }

func watchedThreads(open []task.ThreadID) []task.ThreadID { return open[max(0, len(open)-mostIDs):] }

// askProbe looks the known head and open threads up by their ids. That costs no connection, and the last
// commit that a pull request lists need not be its head.
func askProbe(in *inquiry, probe forge.Probe, probed *forge.Probed) {
	type answer struct {
		Item probeNode
		Head checkCountsNode `gh:"optional"`
	}
	type threadState struct {
		ID         task.ThreadID
		IsResolved bool
	}
	var found fingerprintParts
	in.tolerates = func(p problem) bool { return gone(p) || p.Type == "FORBIDDEN" && p.within("head") }
	op, vars, known := opProbe, numberVars(probe.Repo, probe.Number), probe.Known
	open := known != nil && known.State == task.PullOpen
	if open {
		op, vars["commit"] = opProbeAndHead, known.Head
	}
	ask(in, op, vars, func(reply answer) error {
		found.pull, found.head = reply.Item, reply.Head
		return nil
	})
	if open && len(known.OpenThreads) > 0 {
		ask(in, opThreadStates, variables{"ids": watchedThreads(known.OpenThreads)}, func(threads nodes[threadState]) error {
			for _, thread := range threads {
				if !thread.IsResolved {
					found.open = append(found.open, thread.ID)
				}
			}
			return nil
		})
	}
	in.then(func() {
		found.hidden = in.withholdsCheckCounts()
		probed.Fingerprint = found.fingerprint()
	})
}
