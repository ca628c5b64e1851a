package gitea

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"pablo/adapters/forge/forgekit"
	"pablo/adapters/tracker/trackerkit"
	"pablo/core/fault"
	"pablo/core/task"
	"pablo/core/text"
	"pablo/core/tracker"
)

// The statuses of an issue. The API does not show a project's columns.
const (
	statusOpen   = "open"
	statusClosed = "closed"
)

// rereadAfter keeps the search for changes short, and finds an issue that was deleted.
const rereadAfter = time.Hour

// Issues is the issue tracker of Gitea and Forgejo. It is safe for concurrent use.
type Issues struct{ tea client }

var (
	_ tracker.Tracker = (*Issues)(nil)
	_ tracker.Linker  = (*Issues)(nil)
)

// NewIssues starts no process: a missing tea shows at the first request.
func NewIssues(options Options) *Issues { return &Issues{tea: newClient(options)} }

type issueNode struct {
	ID                 int64
	Number             int
	URL                string `json:"html_url"`
	Title, Body, State string
	Labels             []labelNode
	Updated            time.Time `json:"updated_at"`
	Repository         repoNode
	Pull               *struct{} `json:"pull_request"`
}

func (n issueNode) issue(ref task.IssueRef) task.Issue {
	ref.ID = id(n.ID)
	return task.Issue{
		Ref: ref, URL: text.Line(n.URL), Title: text.Line(n.Title), Status: text.Line(n.State), Updated: n.Updated.UTC(),
		Activity: task.Activity{Labels: labelNames(n.Labels)},
	}
}

func issuePath(number int) string { return fmt.Sprintf("/issues/%d", number) }

func (i *Issues) get(ctx context.Context, ref task.IssueRef) (r reply[issueNode], err error) {
	number, ok := forgekit.Number(strings.TrimPrefix(string(ref.Key), "#"))
	if !ok || ref.Repo.Name == "" {
		return r, forgekit.Rejectf(http.StatusNotFound, "%q is not an issue on Gitea; give its URL", ref.Key)
	}
	r, err = ask[issueNode](ctx, i.tea, ref.Repo.Host, request{path: under(ref.Repo, issuePath(number))})
	if err == nil && r.value.Pull != nil {
		err = forgekit.Rejectf(http.StatusNotFound, "this is a pull request, not an issue; make a task of it with `pablo adopt %s`", text.Line(r.value.URL))
	}
	return r, forgekit.About(numbered(ref.Repo, number), err)
}

// Read fetches an issue with its comments. Issues have no parents here.
func (i *Issues) Read(ctx context.Context, ref task.IssueRef) (task.IssueText, error) {
	r, err := i.get(ctx, ref)
	if err != nil {
		return task.IssueText{}, err
	}
	comments, err := get[[]eventNode](ctx, i.tea, ref.Repo, commentsPath(r.value.Number))
	issue := task.IssueText{Issue: r.value.issue(ref), Body: text.Clean(r.value.Body)}
	for _, comment := range comments {
		issue.Comments = append(issue.Comments, comment.comment())
	}
	return issue, err
}

// Links are an issue's dependencies, both ways.
func (i *Issues) Links(ctx context.Context, ref task.IssueRef) (links []task.IssueLink, _ error) {
	for _, kind := range [][2]string{{"dependencies", "is blocked by"}, {"blocks", "blocks"}} {
		nodes, err := get[[]issueNode](ctx, i.tea, ref.Repo, "/issues/"+url.PathEscape(strings.TrimPrefix(string(ref.Key), "#"))+"/"+kind[0])
		if err != nil && !outOfReach(err) { // a repository can switch them off
			return links, err
		}
		for _, node := range nodes {
			if repo := task.RepoAt(ref.Repo.Host, text.Line(node.Repository.FullName)); node.Pull == nil && repo.Owner != "" {
				links = append(links, task.IssueLink{Relation: kind[1], Ref: issueRef(repo, node.Number)})
			}
		}
	}
	return links, nil
}

// memo is when an issue was read, on the server's clock, and from when on it has its signals.
type memo struct{ read, since time.Time }

func (m memo) String() string { return fmt.Sprint(m.read.Unix(), m.since.Unix()) }

// memoOf is that of the last observation, if that can answer the watch.
func memoOf(watch tracker.Watch) (m memo, usable bool) {
	var read, since int64
	if watch.Known == nil || watch.Reread {
		return m, false
	}
	_, err := fmt.Sscan(watch.Known.Memo, &read, &since)
	m = memo{time.Unix(read, 0), time.Unix(since, 0)}
	return m, err == nil && m.since.Unix() == watch.Since.Unix()
}

// Observe makes one search for each owner's issues that have changed, and reads only those.
func (i *Issues) Observe(ctx context.Context, watches []tracker.Watch) ([]task.Result[task.Issue], error) {
	oldest := map[string]time.Time{}
	for _, watch := range watches {
		owner := watch.Ref.Repo.Owner
		if m, usable := memoOf(watch); usable && (oldest[owner].IsZero() || m.read.Before(oldest[owner])) {
			oldest[owner] = m.read
		}
	}
	searches := map[string]func(context.Context) (reply[[]issueNode], error){}
	for owner, since := range oldest {
		// The date of a response may be of the second after its reading.
		query := url.Values{"type": {"issues"}, "state": {"all"}, "owner": {owner}, "since": {since.Add(-time.Second).UTC().Format(time.RFC3339)}}
		searches[owner] = once(func(ctx context.Context) (reply[[]issueNode], error) {
			return ask[[]issueNode](ctx, i.tea, watches[0].Ref.Repo.Host, page("repos/issues/search?"+query.Encode(), 1))
		})
	}
	return forgekit.Each(ctx, watches, func(ctx context.Context, watch tracker.Watch) (task.Issue, error) {
		if m, usable := memoOf(watch); usable {
			changed, err := searches[watch.Ref.Repo.Owner](ctx)
			if fault.IsOutage(err) {
				return task.Issue{}, err
			}
			if err == nil && unchanged(*watch.Known, m, changed) {
				return *watch.Known, nil
			}
		}
		return i.observe(ctx, watch)
	})
}

func unchanged(known task.Issue, m memo, changed reply[[]issueNode]) bool {
	moved := !strings.Contains(strings.ToLower(known.URL), strings.ToLower("/"+known.Ref.Repo.Owner+"/")) // the search is of its former owner
	if age := changed.now.Sub(m.read); moved || age < 0 || age > rereadAfter || changed.total > len(changed.value) {
		return false
	}
	// One that was changed in the second of its reading may have been changed again.
	return !slices.ContainsFunc(changed.value, func(node issueNode) bool {
		return id(node.ID) == known.Ref.ID && (!node.Updated.Equal(known.Updated) || !node.Updated.Before(m.read))
	})
}

func (i *Issues) observe(ctx context.Context, watch tracker.Watch) (task.Issue, error) {
	r, err := i.get(ctx, watch.Ref)
	if err != nil {
		return task.Issue{}, err
	}
	issue := r.value.issue(watch.Ref)
	issue.Memo = memo{r.now, watch.Since}.String()
	if watch.Since.IsZero() {
		return issue, nil
	}
	events, err := i.tea.timeline(ctx, watch.Ref.Repo, r.value.Number, 0)
	issue.Signals = signals(events, true)
	return trackerkit.Since(issue, watch), err
}

// Assigned lists the user's open issues in each scope. A repository whose issues are switched off has none.
func (i *Issues) Assigned(ctx context.Context, scopes []tracker.Scope) ([]task.Result[[]task.Issue], error) {
	return forgekit.Each(ctx, scopes, func(ctx context.Context, scope tracker.Scope) (issues []task.Issue, _ error) {
		repo := scope.Repo
		user, err := i.tea.user(ctx, repo.Host)
		if err != nil {
			return nil, err
		}
		nodes, err := all[issueNode](ctx, i.tea, repo, "/issues?type=issues&state=open&assigned_by="+url.QueryEscape(string(user)))
		if errors.Is(err, fault.ErrNotFound) {
			_, err = get[repoNode](ctx, i.tea, repo, "")
		}
		for _, node := range nodes {
			issues = append(issues, node.issue(issueRef(repo, node.Number)))
		}
		return issues, forgekit.About(repo.String(), err)
	})
}

// SetStatus opens or closes an issue. "done" closes it too.
func (i *Issues) SetStatus(ctx context.Context, ref task.IssueRef, status string) (changed bool, _ error) {
	state := strings.ToLower(strings.TrimSpace(status))
	if state == "done" {
		state = statusClosed
	}
	if state != statusOpen && state != statusClosed {
		return false, fmt.Errorf("%s has no status %q but open and closed; correct the name", ref.Key, status)
	}
	r, err := i.get(ctx, ref)
	if err != nil || r.value.State == state {
		return false, err
	}
	_, err = i.tea.change(ctx, ref.Repo, request{method: "PATCH", path: issuePath(r.value.Number), fields: fields{"state": state}})
	return err == nil, forgekit.About(numbered(ref.Repo, r.value.Number), err)
}
