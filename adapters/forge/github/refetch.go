package github

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"pablo/core/forge"
	"pablo/core/lists"
	"pablo/core/task"
)

var _ forge.Refetcher = (*Forge)(nil)

// Refetch reads the first and the last page of each long list, and takes the rest from what is known.
func (f *Forge) Refetch(ctx context.Context, host task.Host, pulls []task.PullRef, known []*task.PullRequest) ([]task.Result[task.PullRequest], error) {
	earlier := map[task.PullRef]*task.PullRequest{}
	for i, pull := range known {
		earlier[pulls[i]] = pull
	}
	return batch(ctx, f.gh, host, pullChunk, pulls, func(ref task.PullRef, pull *task.PullRequest) *inquiry {
		in := &inquiry{subject: numbered(ref.Repo, ref.Number), known: earlier[ref]}
		askOutlines(in)
		f.gh.askPull(in, opPull, numberVars(ref.Repo, ref.Number), ref.Repo, pull)
		return in
	})
}

func (in *inquiry) knownDiscussion() task.Discussion {
	if in.known == nil {
		return task.Discussion{}
	}
	return in.known.Written()
}

// knownChecks spares a head with many checks their later pages, if they had all ended and its summary of them is the same.
func knownChecks(in *inquiry, head headNode) (_ []task.Check, same bool) {
	known := in.known
	if known == nil || head.StatusCheckRollup == nil || !head.StatusCheckRollup.Contexts.PageInfo.HasNextPage {
		return nil, false
	}
	same = known.Head == head.Oid && strings.HasPrefix(string(known.Fingerprint), head.digest()) &&
		!slices.Contains(known.Hidden, task.PartChecks) && !slices.ContainsFunc(known.Checks, task.Check.Running)
	return known.Checks, same
}

// Pages of threads are small, since each brings its comments.
const threadsAtFirst, threadsAPage = 9, 30

// lastPage is the end of a connection.
type lastPage[N any] struct {
	TotalCount int
	Nodes      nodes[N]
}

// middle is how a pager can do without the pages between the first and the last of a list that grows only at its end.
type middle[N, T any] struct {
	lastPage operation
	known    []T
	knownID  func(T) string
	nodeID   func(N) string
	// reuse stands in for the pager's keep.
	reuse func([]T) error
}

// read goes through every page after all, if something in between is new or gone.
func (m middle[N, T]) read(p *pager[item[paged[N]], N], first page[N]) error {
	if !first.PageInfo.HasNextPage || len(m.known) <= 2*len(first.Nodes) {
		return p.from(first)
	}
	ask(p.in, m.lastPage, p.vars, func(reply item[struct{ Page lastPage[N] }]) error {
		last, fresh := reply.Item.Page, map[string]bool{}
		for _, node := range first.Nodes {
			fresh[m.nodeID(node)] = true
		}
		last.Nodes = slices.DeleteFunc(last.Nodes, func(node N) bool { return fresh[m.nodeID(node)] })
		for _, node := range last.Nodes {
			fresh[m.nodeID(node)] = true
		}
		between := slices.DeleteFunc(slices.Clone(m.known), func(old T) bool { return fresh[m.knownID(old)] })
		joins := len(last.Nodes) > 0 && slices.ContainsFunc(m.known, func(old T) bool { return m.knownID(old) == m.nodeID(last.Nodes[0]) })
		if !joins || len(fresh)+len(between) != last.TotalCount {
			return p.from(first)
		}
		return cmp.Or(p.from(page[N]{Nodes: first.Nodes}), m.reuse(between), p.from(page[N]{Nodes: last.Nodes}))
	})
	return nil
}

func knownComments(in *inquiry, talk *task.Discussion) middle[commentNode, task.Comment] {
	return middle[commentNode, task.Comment]{
		lastPage: opLastComments, known: in.knownDiscussion().Comments,
		knownID: func(c task.Comment) string { return string(c.ID) }, nodeID: func(n commentNode) string { return string(n.ID) },
		reuse: func(between []task.Comment) error { talk.Comments = append(talk.Comments, between...); return nil },
	}
}

// knownReviews asks again about those with a verdict, which may have been dismissed.
func knownReviews(in *inquiry, talk *task.Discussion) middle[reviewNode, task.WrittenReview] {
	type standing struct {
		ID    task.ReviewID
		State string
	}
	return middle[reviewNode, task.WrittenReview]{
		lastPage: opLastReviews, known: in.knownDiscussion().Reviews,
		knownID: func(r task.WrittenReview) string { return string(r.ID) }, nodeID: func(n reviewNode) string { return string(n.ID) },
		reuse: func(between []task.WrittenReview) error {
			var verdicts []task.ReviewID
			for _, review := range between {
				talk.Reviews = insertByTime(talk.Reviews, review, func(r task.WrittenReview) time.Time { return r.At })
				if review.State == task.ReviewApproved || review.State == task.ReviewChangesRequested {
					verdicts = append(verdicts, review.ID)
				}
			}
			for some := range slices.Chunk(verdicts, mostIDs) {
				ask(in, opReviewStates, variables{"ids": some}, func(reviews nodes[standing]) error {
					for _, now := range reviews {
						if i := slices.IndexFunc(talk.Reviews, func(r task.WrittenReview) bool { return r.ID == now.ID }); i >= 0 {
							talk.Reviews[i].State = reviewState(now.State)
						}
					}
					return nil
				})
			}
			return nil
		},
	}
}

// threadOutline is enough to tell whether a thread has changed.
type threadOutline struct {
	ID                     task.ThreadID
	Line, OriginalLine     int `gh:"optional"`
	IsResolved, IsOutdated bool
	Comments               lastPage[identified]
}

// fits looks at the last comment too, since one that replaces a deleted one leaves the count as it was.
func (o threadOutline) fits(thread task.Thread) bool {
	last := identified{ID: string(thread.Comments[len(thread.Comments)-1].ID)}
	return o.IsOutdated == thread.Outdated && cmp.Or(o.Line, o.OriginalLine) == thread.Line &&
		o.Comments.TotalCount == len(thread.Comments) && slices.Contains(o.Comments.Nodes, last)
}

// askOutlines goes ahead of the pull request itself. It is worth it only for more than two pages of threads.
func askOutlines(in *inquiry) {
	known := in.knownDiscussion().Threads
	if len(known) <= threadsAtFirst+threadsAPage {
		return
	}
	in.outlines, in.tolerates = map[task.ThreadID]threadOutline{}, gone
	for some := range slices.Chunk(known, mostIDs) {
		ask(in, opThreadOutlines, variables{"ids": lists.Map(some, threadID)}, func(found nodes[threadOutline]) error {
			for _, outline := range found {
				in.outlines[outline.ID] = outline
			}
			return nil
		})
	}
}

func threadID(thread task.Thread) string { return string(thread.ID) }

// knownThreads reads again, ahead of the last page, those that no longer fit their outlines.
func knownThreads(in *inquiry, talk *task.Discussion) middle[threadNode, task.Thread] {
	if in.outlines == nil {
		return middle[threadNode, task.Thread]{}
	}
	known, reread := in.knownDiscussion().Threads, map[string]threadNode{}
	changed := lists.Filter(known, func(thread task.Thread) bool { return !in.outlines[thread.ID].fits(thread) })
	for some := range slices.Chunk(changed, threadsAPage) {
		ask(in, opThreadsByID, variables{"ids": lists.Map(some, threadID)}, func(threads nodes[threadNode]) error {
			for _, node := range threads {
				reread[node.ID] = node
			}
			return nil
		})
	}
	return middle[threadNode, task.Thread]{
		lastPage: opLastThreads, known: known, knownID: threadID, nodeID: func(n threadNode) string { return n.ID },
		reuse: func(between []task.Thread) (err error) {
			for _, thread := range between {
				thread.Resolved = in.outlines[thread.ID].IsResolved
				talk.Threads = append(talk.Threads, thread)
				if node, found := reread[threadID(thread)]; found {
					err = cmp.Or(err, keepThread(in, talk, node, len(talk.Threads)-1))
				}
			}
			return err
		},
	}
}
