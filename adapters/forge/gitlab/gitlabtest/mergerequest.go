package gitlabtest

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"pablo/core/lists"
	"pablo/core/task"
)

// MergeRequest is one on the fake.
type MergeRequest struct {
	Noteable
	Branch, Target task.Branch
	// Status and Detail, if set, are its merge status and its detailed one.
	Status, Detail string
	// AutoMerge is the strategy, if any.
	AutoMerge             string
	Squash, RemovesSource bool
	Reviewers             []*Reviewer
	ApprovedBy, Objectors []task.Login
	// Pending are the notes of the user's pending review.
	Pending []*Discussion

	source   *Project
	versions []version
	// merged is its last pipeline for merged results.
	merged *Pipeline
}

// Reviewer is somebody who was asked, and what they have said since.
type Reviewer struct {
	Login task.Login
	State string
}

type version struct {
	id         int64
	head, base task.SHA
	at         time.Time
}

// Open opens a ready merge request onto main, from the project or a fork of it.
func (p *Project) Open(source *Project, branch task.Branch, by task.Login) *MergeRequest {
	m := &MergeRequest{Noteable: p.newNoteable(len(p.MergeRequests)+1, "Work on "+string(branch), by), Branch: branch, Target: trunk, source: source}
	p.MergeRequests = append(p.MergeRequests, m)
	m.addVersion(source.Tip(branch))
	return m
}

// Ref is the merge request as pablo names it.
func (m *MergeRequest) Ref() task.PullRef {
	return task.PullRef{Repo: m.project.Repo(), Number: m.IID, Sigil: task.MergeRequestSigil}
}

func (m *MergeRequest) head() task.SHA { return m.versions[len(m.versions)-1].head }

func (m *MergeRequest) addVersion(head task.SHA) {
	p := m.project
	if m.source != p {
		p.git("", "fetch", m.source.Dir, string(m.Branch))
	}
	p.setRef("merge-requests/"+itoa(m.IID)+"/head", string(head))
	m.versions = append(m.versions, version{p.s.newID(), head, p.Tip(m.Target), p.s.tick()})
}

// Draft goes by the title.
func (m *MergeRequest) Draft() bool { return strings.HasPrefix(strings.ToLower(m.Title), "draft:") }

func (m *MergeRequest) retitle(title string) {
	was := m.Draft()
	m.Title, m.Updated = title, m.project.s.tick()
	if was != m.Draft() {
		m.Note(User, "marked this merge request as **"+map[bool]string{true: "draft", false: "ready"}[m.Draft()]+"**")
	}
}

// Ask requests somebody's review, or requests it again, which takes their approval back.
func (m *MergeRequest) Ask(by, whom task.Login) {
	reviewer := m.reviewer(whom)
	if reviewer == nil {
		reviewer = &Reviewer{Login: whom}
		m.Reviewers = append(m.Reviewers, reviewer)
	}
	m.unapprove(whom)
	reviewer.State, m.Updated = "UNREVIEWED", m.Note(by, "requested review from @"+string(whom)).At
}

func (m *MergeRequest) reviewer(login task.Login) *Reviewer {
	return find(m.Reviewers, func(r *Reviewer) bool { return r.Login == login })
}

func (m *MergeRequest) unapprove(by task.Login) {
	m.ApprovedBy = lists.Filter(m.ApprovedBy, func(other task.Login) bool { return other != by })
}

// Review submits one, with a thread on line 1 of each of the files.
func (m *MergeRequest) Review(by task.Login, verdict task.ReviewState, summary string, files ...string) {
	now := m.project.s.tick()
	for _, file := range files {
		m.add(&Discussion{Resolvable: true, Path: file, Line: 1, Head: m.head()}, Note{By: by, Body: "Why is this so?", At: now})
	}
	if summary != "" {
		m.add(&Discussion{}, Note{By: by, Body: summary, At: now})
	}
	m.judge(by, verdict, now)
}

func (m *MergeRequest) judge(by task.Login, verdict task.ReviewState, at time.Time) {
	note, state := "left review comments", "REVIEWED"
	others := lists.Filter(m.Objectors, func(other task.Login) bool { return other != by })
	switch verdict {
	case task.ReviewApproved:
		note, state, m.ApprovedBy = "approved this merge request", "APPROVED", append(m.ApprovedBy, by)
		m.Objectors = others
	case task.ReviewChangesRequested:
		note, state, m.Objectors = "requested changes", "REQUESTED_CHANGES", slices.Concat(others, []task.Login{by})
		m.unapprove(by)
	default:
	}
	if reviewer := m.reviewer(by); reviewer != nil {
		reviewer.State = state
	}
	m.add(&Discussion{}, Note{By: by, Body: note, System: true, At: at})
}

// Thread begins one on a line, or with no path, on the whole.
func (m *MergeRequest) Thread(by task.Login, path string, line int, body string) *Discussion {
	d := &Discussion{Resolvable: true, Path: path, Line: line, Head: m.head()}
	m.Reply(d, by, body)
	return d
}

// RunMerged starts a pipeline in the target's project, on a merge commit that is in neither branch.
func (m *MergeRequest) RunMerged(jobs ...*Job) {
	p := m.project
	m.merged = p.Run(task.Branch("refs/merge-requests/"+itoa(m.IID)+"/merge"), jobs...)
	m.merged.sha = task.SHA(p.git("", "commit-tree", string(m.head())+"^{tree}", "-m", "Merge", "-p", string(p.Tip(m.Target)), "-p", string(m.head())))
	m.merged.source = m.head()
}

func (m *MergeRequest) pipeline() *Pipeline {
	if m.merged != nil && m.merged.source == m.head() {
		return m.merged
	}
	return m.source.lastPipeline(m.Branch, m.head())
}

// detailedStatus is the first thing that stands in the way.
func (m *MergeRequest) detailedStatus() string {
	p, run := m.project, m.pipeline()
	switch {
	case m.Detail != "":
		return m.Detail
	case m.State != "opened":
		return "NOT_OPEN"
	case m.Status == "UNCHECKED":
		return m.Status
	case m.Draft():
		return "DRAFT_STATUS"
	case p.PipelineMustSucceed && run != nil && run.status() == "RUNNING":
		return "CI_STILL_RUNNING"
	case p.PipelineMustSucceed && (run == nil || run.status() != "SUCCESS"):
		return "CI_MUST_PASS"
	case p.ThreadsMustBeResolved && slices.ContainsFunc(m.Discussions, func(d *Discussion) bool { return d.Resolvable && !d.Resolved }):
		return "DISCUSSIONS_NOT_RESOLVED"
	case len(m.ApprovedBy) < p.Approvals:
		return "NOT_APPROVED"
	case m.Status == "CANNOT_BE_MERGED":
		return "CONFLICT"
	}
	return "MERGEABLE"
}

func (m *MergeRequest) squashes() bool {
	return m.project.SquashOption == "always" || m.Squash && m.project.SquashOption != "never"
}

// Merge makes the commit that the settings ask for. It takes the head's files, so the target must have nothing newer.
func (m *MergeRequest) Merge(by task.Login) {
	p, merged := m.project, string(m.head())
	args := []string{"commit-tree", merged + "^{tree}", "-m", m.Title, "-p", string(cmp.Or(p.Tip(m.Target), p.Tip(trunk)))}
	if m.squashes() {
		merged = p.git("", args...)
	}
	if p.MergeMethod != "ff" {
		merged = p.git("", append(args, "-p", merged)...)
	}
	p.setRef("heads/"+string(m.Target), merged)
	m.AutoMerge = ""
	m.SetState(by, "merged")
}
