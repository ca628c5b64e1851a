package gitlab

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"

	"pablo/adapters/forge/forgekit"
	"pablo/core/forge"
	"pablo/core/task"
)

// probeNode has the few fields that tell whether a merge request has changed.
type probeNode struct {
	numbered
	DiffHeadSha                          task.SHA
	DetailedMergeStatus, MergeStatusEnum string
	AutoMergeEnabled                     bool
	ResolvedDiscussionsCount             int
	Last, CI                             json.RawMessage
}

func (n probeNode) fingerprint() task.Fingerprint {
	parts := []any{n.State, n.UpdatedAt.Unix(), n.DiffHeadSha, string(n.Last)}
	if n.State == "opened" {
		parts = append(parts, n.DetailedMergeStatus, n.MergeStatusEnum, n.AutoMergeEnabled, n.ResolvedDiscussionsCount, string(n.CI))
	}
	return task.Fingerprint(digest(parts...))
}

func digest(parts ...any) string {
	sum := sha256.Sum256(fmt.Appendln(nil, parts...))
	return hex.EncodeToString(sum[:12])
}

// Probe cheaply says which merge requests have changed, and finds those of branches.
//
// GitLab prices a query by its fields, so the user's own open merge requests are read as one list, whatever their
// projects. That leaves room in the one request for the rest. Any that the list lacks are then asked for by number.
func (f *Forge) Probe(ctx context.Context, host task.Host, probes []forge.Probe) ([]task.Result[forge.Probed], error) {
	own, branches := askOwn(probes), askCandidates(probes)
	byNumber := askByNumber(probes, func(probe forge.Probe) bool { return !isOwn(probe) })
	questions := slices.Concat(own, byNumber.questions)
	requests := make([]requestQuestions, len(probes))
	for i, probe := range probes {
		if q := branches[probe.Repo]; q != nil && !slices.Contains(questions, q) {
			questions = append(questions, q)
		}
		if probe.Requests != nil {
			requests[i] = askRequests(*probe.Requests)
			questions = append(append(questions, requests[i].waiting), requests[i].ids...)
		}
	}
	if err := f.ask(ctx, host, questions...); err != nil {
		return nil, err
	}
	listed := fingerprintsIn(host, own)
	unlisted := askByNumber(probes, func(probe forge.Probe) bool { return isOwn(probe) && listed[probe.Known.NodeID] == "" })
	if err := f.ask(ctx, host, unlisted.questions...); err != nil {
		return nil, err
	}
	candidates := map[task.Repo]task.Result[[]task.PullSummary]{}
	for repo, q := range branches {
		nodes, err := readAll[summaryNode](ctx, f.client, host, q)
		slices.SortFunc(nodes, func(a, b summaryNode) int { return b.number() - a.number() })
		summaries := each(nodes, func(node summaryNode) task.PullSummary { return node.summary(repo, q.user) })
		candidates[repo] = task.Result[[]task.PullSummary]{Value: summaries, Err: forgekit.About(repo.String(), err)}
	}
	results := make([]task.Result[forge.Probed], len(probes))
	for i, probe := range probes {
		var probed forge.Probed
		var numberErr, branchErr, requestsErr error
		switch {
		case isOwn(probe) && listed[probe.Known.NodeID] != "":
			probed.Fingerprint = listed[probe.Known.NodeID]
		case isOwn(probe):
			probed.Fingerprint, numberErr = fingerprintIn(unlisted, probe)
		case probe.Number != 0:
			probed.Fingerprint, numberErr = fingerprintIn(byNumber, probe)
		}
		if all := candidates[probe.Repo]; probe.Branch != "" {
			probed.Candidates = slices.DeleteFunc(slices.Clone(all.Value), func(pull task.PullSummary) bool { return pull.Branch != probe.Branch })
			branchErr = all.Err
		}
		if probe.Requests != nil {
			probed.Requests, requestsErr = f.readRequests(ctx, host, requests[i], probe.Requests.Known)
		}
		results[i] = task.Result[forge.Probed]{Value: probed, Err: cmp.Or(numberErr, branchErr, requestsErr)}
	}
	return results, nil
}

func isOwn(probe forge.Probe) bool {
	return probe.Number != 0 && probe.Known != nil && probe.Known.State == task.PullOpen && !probe.Known.Theirs
}

func askOwn(probes []forge.Probe) (questions []*question) {
	var branches []task.Branch
	for _, probe := range probes {
		if isOwn(probe) {
			branches = append(branches, probe.Known.Branch)
		}
	}
	for some := range slices.Chunk(branches, pageSize) {
		questions = append(questions, &question{
			field: `currentUser{page:authoredMergeRequests(state:opened,sourceBranches:$branches,first:100){nodes{` + probeFields + `}}}`,
			vars:  object{"branches": some}, cost: listCost(probeCost, pageSize),
		})
	}
	return questions
}

func fingerprintsIn(host task.Host, own []*question) map[string]task.Fingerprint {
	byID := map[string]task.Fingerprint{}
	for _, q := range own {
		listed, _ := pageOf[probeNode](host, q) // each is then asked for by itself, and has its own error
		for _, node := range listed.Nodes {
			byID[string(node.ID)] = node.fingerprint()
		}
	}
	return byID
}

func askByNumber(probes []forge.Probe, wanted func(forge.Probe) bool) lookUps {
	var places []place
	for _, probe := range probes {
		if probe.Number != 0 && wanted(probe) {
			places = append(places, place{probe.Repo, probe.Number})
		}
	}
	return lookUp(places, "mergeRequests", probeFields, probeCost, pageSize)
}

func fingerprintIn(answers lookUps, probe forge.Probe) (task.Fingerprint, error) {
	node, err := found[probeNode](answers, place{probe.Repo, probe.Number})
	return node.fingerprint(), forgekit.About(nameOf(pullRef(probe.Repo, probe.Number)), err)
}

// askCandidates has one question for all the branches of a project.
func askCandidates(probes []forge.Probe) map[task.Repo]*question {
	const few = 20
	questions := map[task.Repo]*question{}
	for _, probe := range probes {
		if probe.Branch == "" {
			continue
		}
		if questions[probe.Repo] == nil {
			fields := `page:mergeRequests(sourceBranches:$branches,first:$first,after:$after){` + more + ` nodes{` + summaryFields + `}}`
			questions[probe.Repo] = inProject(probe.Repo, fields, object{"first": few, "branches": []task.Branch(nil)}, listCost(summaryCost, few))
		}
		vars := questions[probe.Repo].vars
		vars["branches"] = append(vars["branches"].([]task.Branch), probe.Branch)
	}
	return questions
}
