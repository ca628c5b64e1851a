package recap

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"pablo/core/board"
	"pablo/core/lifecycle"
	"pablo/core/lists"
	"pablo/core/task"
	"pablo/core/text"
)

// Digest is what has happened in a period, and what waits now. Each list has a task at most once, oldest first,
// except that YourTurn goes by rank.
type Digest struct {
	Period
	Merged, Broke, Reviewed []Entry
	// Done is what pablo did in the user's name.
	Done              []Entry
	YourTurn, Waiting []Entry
}

// Entry is what one part of a digest says of one task.
type Entry struct {
	Task    task.ID
	Project task.Project
	// Key is the issue's, if there is one.
	Key task.IssueKey
	// Name is the task's, unless that is only its id, which tells a reader nothing.
	Name  string
	Title string
	Pull  *task.PullSummary
	// At is when the last of it happened, or since when it waits.
	At      time.Time
	Details []string

	rank board.Rank
}

// Section is one of a digest's lists under its heading.
type Section struct {
	Heading string
	Tone    board.Tone
	Entries []Entry
}

// Sections are those that have something to tell.
func (d Digest) Sections() []Section {
	return slices.DeleteFunc([]Section{
		{"Merged", board.Good, d.Merged}, {"Broke", board.Bad, d.Broke}, {"Reviewed", board.Busy, d.Reviewed},
		{"Done in your name", board.Quiet, d.Done}, {"Your turn", board.Warning, d.YourTurn}, {"Waiting on others", board.Quiet, d.Waiting},
	}, func(section Section) bool { return len(section.Entries) == 0 })
}

// Summary counts what has happened, as in "2 merged, 1 broke". It is empty if nothing has.
func (d Digest) Summary() string {
	var counts []string
	for _, part := range []struct {
		entries []Entry
		what    string
	}{{d.Merged, "merged"}, {d.Broke, "broke"}, {d.Reviewed, "reviewed"}, {d.Done, "acted on"}} {
		if len(part.entries) > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", len(part.entries), part.what))
		}
	}
	return strings.Join(counts, ", ")
}

// NewDigest tells of the period. requests are those for the user's review that have no task.
func NewDigest(records []Record, requests []task.ReviewRequest, period Period) Digest {
	tell := func(about func(Record, Period) Entry) (entries []Entry) {
		for _, r := range records {
			if entry := about(r, period); !entry.At.IsZero() {
				entries = append(entries, r.name(entry))
			}
		}
		return oldestFirst(entries)
	}
	yours := tell(Record.yourTurn)
	for _, request := range requests {
		next := board.NextOfRequest(request)
		yours = append(yours, Entry{
			Project: request.Project, Title: text.MaskSecrets(request.Pull.Title), Pull: &request.Pull, At: request.Since,
			Details: []string{next.Text}, rank: next.Rank,
		})
	}
	slices.SortStableFunc(oldestFirst(yours), func(a, b Entry) int { return int(b.rank - a.rank) })
	return Digest{
		Period: period, Merged: tell(Record.merged), Broke: tell(Record.broke), Reviewed: tell(Record.reviewed),
		Done: tell(Record.done), YourTurn: yours, Waiting: tell(Record.waiting),
	}
}

func oldestFirst(entries []Entry) []Entry {
	slices.SortStableFunc(entries, func(a, b Entry) int { return a.At.Compare(b.At) })
	return entries
}

// name says which task an entry is about. A digest is made to be pasted, so it is masked once more.
func (r Record) name(entry Entry) Entry {
	entry.Task, entry.Project, entry.Title = r.ID, r.Project, text.MaskSecrets(r.Title)
	for i, detail := range entry.Details {
		entry.Details[i] = text.MaskSecrets(detail)
	}
	entry.rank = r.Next.Rank
	if r.Name != strconv.Itoa(int(r.ID)) {
		entry.Name = r.Name
	}
	if r.Issue != nil {
		entry.Key = r.Issue.Ref.Key
	}
	if r.PR != nil {
		entry.Pull = &r.PR.PullSummary
	}
	return entry
}

// add leaves out a detail that the entry has.
func (e *Entry) add(at time.Time, detail string) {
	if at.After(e.At) {
		e.At = at
	}
	if detail != "" && !slices.Contains(e.Details, detail) {
		e.Details = append(e.Details, detail)
	}
}

func (r Record) merged(p Period) (entry Entry) {
	if r.mergedIn(p) {
		entry.At = r.Since
		if r.OnlyWatched() {
			entry.add(r.Since, "opened by "+r.PR.Author.String())
		}
	}
	return entry
}

// arrives reports whether a transition brings news of a state, and is no resuming or move by hand.
func arrives(move task.Transition, states ...task.State) bool {
	return slices.Contains(states, move.To) && (move.By == task.ByPoller || move.From == "")
}

func (r Record) broke(p Period) (entry Entry) {
	if r.OnlyWatched() {
		return entry
	}
	var last task.State
	for _, move := range r.History {
		if p.has(move.At) && arrives(move, task.CIRed, task.TestingFailed) {
			entry.add(move.At, move.Why)
			last = move.To
		}
	}
	if last != "" && r.State != last && r.State != task.Waiting {
		entry.add(entry.At, r.standing())
	}
	// These break a task without moving it.
	if r.PR != nil && r.PR.Ejection != nil && p.has(r.PR.Ejection.At) {
		entry.add(r.PR.Ejection.At, "the "+r.PR.Ref.Words().Queue+" dropped it")
	}
	if r.Open() && r.HasOpenPR() && r.State != task.CIRed && r.State != task.Waiting {
		failed := lists.Filter(r.Checks.Failed, func(check task.Check) bool { return p.has(check.Started) })
		if len(failed) > 0 && last != task.CIRed {
			entry.add(failed[0].Started, lifecycle.NameChecks(failed)+" failed")
		}
	}
	return entry
}

func (r Record) standing() string {
	if !r.Open() && r.Ending.Merged {
		return "merged since"
	}
	return "now " + r.Naming.Of(r.State)
}

func (r Record) reviewed(p Period) (entry Entry) {
	if r.PR == nil || r.OnlyWatched() {
		return entry
	}
	verbs := map[task.ReviewState]string{task.ReviewApproved: "approved", task.ReviewChangesRequested: "asked for changes", task.ReviewCommented: "commented"}
	for _, review := range r.PR.Reviews {
		own := review.Author.Login == r.PR.Author.Login || review.Author.Login == r.PR.User && r.PR.User != ""
		if verb := verbs[review.State]; verb != "" && p.has(review.At) && !own && !review.Reply && !review.Author.Bot {
			entry.add(review.At, review.Author.String()+" "+verb)
		}
	}
	return entry
}

func (r Record) done(p Period) (entry Entry) {
	var deeds []task.Note
	for _, move := range r.History {
		deeds = append(deeds, task.Note{At: move.At, Text: move.Why, Deed: move.Deed})
	}
	deeds = slices.DeleteFunc(append(deeds, r.Notes...), func(note task.Note) bool { return note.Deed == "" || !p.has(note.At) })
	slices.SortStableFunc(deeds, func(a, b task.Note) int { return a.At.Compare(b.At) })
	counts := map[task.Deed]int{}
	for _, deed := range deeds {
		counts[deed.Deed]++
	}
	// A long round would fill the page, and `pablo show` has each.
	const mostNamed = 2
	several := map[task.Deed]string{task.DeedReply: "replied %d times", task.DeedResolve: "resolved %d threads", task.DeedPush: "pushed %d times"}
	for _, deed := range deeds {
		detail := lifecycle.WithoutReason(deed.Text)
		if format := several[deed.Deed]; format != "" && counts[deed.Deed] > mostNamed {
			detail = fmt.Sprintf(format, counts[deed.Deed])
		}
		entry.add(deed.At, detail)
	}
	return entry
}

func (r Record) yourTurn(Period) (entry Entry) {
	if !r.YourTurn {
		return entry
	}
	if r.Next.Kind != "" {
		entry.add(r.Since, r.Next.Text)
		return entry
	}
	if len(r.Flags) == 0 || r.State == task.CIRed || r.State == task.RequestChanges || r.State == task.TestingFailed {
		entry.add(r.Since, r.Naming.Of(r.State))
	}
	for _, flag := range r.Flags {
		what, _, _ := strings.Cut(flag.Text, "; ") // the cure is for the user, not for their team
		entry.add(r.Since, what)
	}
	return entry
}

func (r Record) waiting(p Period) (entry Entry) {
	if r.Open() && !r.YourTurn && !r.Unjudged && r.State != task.Waiting {
		entry.add(r.Since, fmt.Sprintf("%s for %s", r.StateName, board.Age(p.Until.Sub(r.Since))))
		entry.add(r.Since, r.Status().Text)
	}
	return entry
}
