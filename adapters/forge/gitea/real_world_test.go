//go:build realtools

package gitea_test

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pablo/adapters/contract"
	"pablo/adapters/forge/gitea"
	"pablo/adapters/forge/gitea/giteatest"
	"pablo/core/forge"
	"pablo/core/task"
	"pablo/core/tracker"
)

type object = giteatest.Object

var people = []string{"reviewer-a", "reviewer-b", "tester", "planner", "colleague"}

// world is an organisation on the real server.
type world struct {
	t       *testing.T
	server  *giteatest.Server
	door    *giteatest.Door
	options gitea.Options
	forge   *gitea.Forge
	org     string
	// tips are by repository and branch, and pushes count the commits of a branch.
	tips   map[string]task.SHA
	pushes map[string]int
	labels map[string]bool
}

func newWorld(t *testing.T, server *giteatest.Server) *world {
	home := t.TempDir()
	w := &world{t: t, server: server, door: server.Open(t, home), org: server.AddOrg(t, people...), tips: map[string]task.SHA{}, pushes: map[string]int{}, labels: map[string]bool{}}
	w.options = gitea.Options{Program: server.Tea, Unset: []string{"*"}, Env: []string{"HOME=" + home, "XDG_CONFIG_HOME=" + filepath.Join(home, ".config"), "GITEA_TOKEN="}}
	w.forge = gitea.NewForge(w.options)
	return w
}

func (w *world) Lacks() contract.Lacks {
	return contract.Lacks{ReposWithoutDrafts: true, MergeQueue: true, AutoMergeSetting: true, Reruns: true, Resolving: true, Parents: true}
}

func (w *world) Forge() forge.Forge { return w.forge }
func (w *world) User() task.Login   { return giteatest.User }

func (w *world) call(as task.Login, method string, repo task.Repo, path string, body, into any) {
	w.t.Helper()
	w.server.Call(w.t, string(as), method, "repos/"+repo.String()+path, body, into)
}

// do is something that a person does to an issue or a pull request, in a second of its own.
func (w *world) do(as task.Login, method string, ref task.PullRef, path string, body any) {
	w.t.Helper()
	w.call(as, method, ref.Repo, fmt.Sprintf(path, ref.Number), body, nil)
	giteatest.Tick()
}

func (w *world) emptyRepo(name string) task.Repo {
	w.server.Call(w.t, giteatest.Admin, "POST", "orgs/"+w.org+"/repos", object{"name": name, "default_branch": contract.Trunk}, nil)
	return task.Repo{Host: forge.HostAt(w.door.URL), Owner: w.org, Name: name}
}

const workflow = "name: CI\non: workflow_dispatch\njobs:\n  unit:\n    runs-on: any\n    steps:\n      - run: make\n"

func (w *world) AddRepo(name string, _ bool) task.Repo {
	repo := w.emptyRepo(name)
	// Each hook is a start of the server's whole program, and only the last has work to do here.
	for _, hook := range []string{"pre-receive", "update"} {
		if err := os.Remove(filepath.Join(w.Dir(repo), "hooks", hook)); err != nil {
			w.t.Fatal(err)
		}
	}
	w.commit(repo, contract.Trunk, map[string]string{"README.md": "one\n", "total.go": "one\ntwo\n", "tax.go": "one\n", ".gitea/workflows/ci.yml": workflow})
	return repo
}

func (w *world) Dir(repo task.Repo) string { return w.server.Dir(repo.String()) }

func (w *world) commit(repo task.Repo, branch task.Branch, files map[string]string) task.SHA {
	key, body := repo.String()+" "+string(branch), object{"branch": branch}
	if w.tips[key] == "" && branch != contract.Trunk {
		body = object{"branch": contract.Trunk, "new_branch": branch}
	}
	var changes []object
	for path, content := range files {
		changes = append(changes, object{"operation": "create", "path": path, "content": base64.StdEncoding.EncodeToString([]byte(content))})
	}
	body["files"] = changes
	var made struct{ Commit struct{ SHA task.SHA } }
	w.call(giteatest.Admin, "POST", repo, "/contents", body, &made)
	w.tips[key] = made.Commit.SHA
	return made.Commit.SHA
}

type pullState struct {
	Number    int
	Mergeable bool
	Head      struct{ Label task.Branch }
}

// awaitPull waits until the server has dealt with the last push to a branch, if that has an open pull request.
func (w *world) awaitPull(repo task.Repo, branch task.Branch, mergeable bool) {
	find := func() (pull pullState) {
		var pulls []pullState
		w.call(giteatest.Admin, "GET", repo, "/pulls?state=open", nil, &pulls)
		if i := slices.IndexFunc(pulls, func(p pullState) bool { return p.Head.Label == branch }); i >= 0 {
			return pulls[i]
		}
		return pull
	}
	number := find().Number
	if number == 0 {
		return
	}
	giteatest.Await(w.t, "the push to "+string(branch), func() bool {
		var events json.RawMessage
		w.call(giteatest.Admin, "GET", repo, fmt.Sprintf("/issues/%d/timeline", number), nil, &events)
		return strings.Contains(string(events), string(w.tips[repo.String()+" "+string(branch)])) && find().Mergeable == mergeable
	})
	giteatest.Tick()
}

func (w *world) Push(repo task.Repo, branch task.Branch) task.SHA {
	key, file := repo.String()+" "+string(branch), string(branch)+".txt"
	if w.pushes[key]++; w.pushes[key] > 1 {
		file = fmt.Sprint(file, w.pushes[key])
	}
	tip := w.commit(repo, branch, map[string]string{file: "work\n"})
	if w.pushes[key] > 1 {
		w.awaitPull(repo, branch, true)
	}
	return tip
}

func (w *world) Open(repo task.Repo, branch task.Branch, by task.Login) task.PullRef {
	var pull pullState
	w.call(by, "POST", repo, "/pulls", object{"head": branch, "base": contract.Trunk, "title": "Work on " + branch}, &pull)
	w.awaitPull(repo, branch, true)
	return task.PullRef{Repo: repo, Number: pull.Number}
}

// SetChecks posts what Actions would, since no workflow can be made to run on an old commit. The logs are those of a real job.
func (w *world) SetChecks(repo task.Repo, branch task.Branch, jobs ...contract.Job) {
	for _, job := range jobs {
		if job.Log != "" {
			w.call(giteatest.Admin, "POST", repo, "/actions/workflows/ci.yml/dispatches", object{"ref": contract.Trunk}, nil)
			w.server.AddRunner(w.t, repo.String()).Finish(w.t, "failure", job.Log)
		}
		waiting := map[task.CheckState]string{task.CheckQueued: "Waiting to run", task.CheckInProgress: "Has started running"}[job.State]
		state := strings.ToLower(string(job.State))
		if waiting != "" {
			state = "pending"
		}
		w.call(giteatest.Admin, "POST", repo, "/statuses/"+string(w.tips[repo.String()+" "+string(branch)]), object{
			"context": "CI / " + job.Name + " (push)", "state": state, "description": waiting, "target_url": "/forge/" + repo.String() + "/actions/runs/1/jobs/0",
		}, nil)
	}
}

func (w *world) Review(pull task.PullRef, by task.Login, state task.ReviewState, body string, files ...string) {
	event := map[task.ReviewState]string{task.ReviewApproved: "APPROVED", task.ReviewChangesRequested: "REQUEST_CHANGES", task.ReviewCommented: "COMMENT"}[state]
	if state == task.ReviewChangesRequested {
		body = cmp.Or(body, "See below.")
	}
	var comments []object
	for _, file := range files {
		comments = append(comments, object{"path": file, "new_position": 1, "body": "Why?"})
	}
	w.do(by, "POST", pull, "/pulls/%d/reviews", object{"event": event, "body": body, "comments": comments})
}

func (w *world) Comment(pull task.PullRef, by task.Login, body string) {
	w.do(by, "POST", pull, "/issues/%d/comments", object{"body": body})
}

func (w *world) AddLabels(repo task.Repo, names ...string) {
	for _, name := range names {
		if key := repo.String() + " " + name; !w.labels[key] {
			w.call(giteatest.Admin, "POST", repo, "/labels", object{"name": name, "color": "#888888"}, nil)
			w.labels[key] = true
		}
	}
}

func (w *world) Label(pull task.PullRef, by task.Login, name string, on bool) {
	w.AddLabels(pull.Repo, name)
	var labels []struct {
		ID   int
		Name string
	}
	w.call(by, "GET", pull.Repo, "/labels", nil, &labels)
	for _, label := range labels {
		if label.Name == name && on {
			w.do(by, "POST", pull, "/issues/%d/labels", object{"labels": []int{label.ID}})
		} else if label.Name == name {
			w.do(by, "DELETE", pull, fmt.Sprintf("/issues/%%d/labels/%d", label.ID), nil)
		}
	}
}

func (w *world) Conflict(ref task.PullRef) {
	var pull pullState
	w.call(giteatest.Admin, "GET", ref.Repo, fmt.Sprint("/pulls/", ref.Number), nil, &pull)
	w.commit(ref.Repo, contract.Trunk, map[string]string{string(pull.Head.Label) + ".txt": "other\n"})
	w.awaitPull(ref.Repo, pull.Head.Label, false)
}

func (w *world) End(pull task.PullRef, state task.PullState) {
	if state == task.PullClosed {
		w.do(giteatest.Admin, "PATCH", pull, "/pulls/%d", object{"state": "closed"})
		return
	}
	giteatest.Await(w.t, "a merge", func() bool {
		return w.server.Try(giteatest.Admin, "POST", fmt.Sprintf("repos/%s/pulls/%d/merge", pull.Repo, pull.Number), object{"Do": "merge"}, nil) == nil
	})
	giteatest.Tick()
}

func (w *world) AskUser(pull task.PullRef) {
	w.do("colleague", "POST", pull, "/pulls/%d/requested_reviewers", object{"reviewers": []task.Login{w.User()}})
}

func (w *world) Requested(pull task.PullRef) (asked []task.Login) {
	var reviews []struct {
		State string
		User  struct{ Login task.Login }
	}
	w.call(giteatest.Admin, "GET", pull.Repo, fmt.Sprintf("/pulls/%d/reviews", pull.Number), nil, &reviews)
	for _, review := range reviews {
		if review.State == "REQUEST_REVIEW" {
			asked = append(asked, review.User.Login)
		}
	}
	return asked
}

func (w *world) SetMergeOptions(repo task.Repo, options task.MergeOptions) {
	has := func(method task.MergeMethod) bool { return slices.Contains(options.Methods, method) }
	w.call(giteatest.Admin, "PATCH", repo, "", object{
		"has_pull_requests": true, "default_merge_style": options.Usual, "allow_rebase_explicit": false, "allow_fast_forward_only_merge": false,
		"allow_squash_merge": has(task.Squash), "allow_merge_commits": has(task.MergeCommit), "allow_rebase": has(task.RebaseMerge),
	}, nil)
	w.call(giteatest.Admin, "POST", repo, "/branch_protections", object{"rule_name": contract.Trunk, "required_approvals": 1}, nil)
}

func (w *world) Dequeue(task.PullRef, task.Login, string) { w.t.Fatal("there is no merge queue") }

// issueWorld is a repository's issues.
type issueWorld struct {
	*world
	repo task.Repo
}

func (w issueWorld) Tracker() tracker.Tracker           { return gitea.NewIssues(w.options) }
func (w issueWorld) Scope() tracker.Scope               { return tracker.Scope{Repo: w.repo} }
func (w issueWorld) Statuses() (fresh, finished string) { return "open", "closed" }
func (w issueWorld) Unused() task.IssueRef              { return w.ref(9999) }
func (w issueWorld) SetParent(_, _ task.IssueRef)       { w.t.Fatal("issues have no parents") }

func (w issueWorld) ref(number int) task.IssueRef {
	return task.IssueRef{Tracker: gitea.TrackerName, Key: task.IssueKey(fmt.Sprint("#", number)), Repo: w.repo}
}

func (w issueWorld) numbered(issue task.IssueRef) task.PullRef {
	ref := task.PullRef{Repo: w.repo}
	if _, err := fmt.Sscanf(string(issue.Key), "#%d", &ref.Number); err != nil {
		w.t.Fatal(err)
	}
	return ref
}

func (w issueWorld) AddIssue(title, body string) task.IssueRef {
	var issue struct{ Number int }
	w.call("planner", "POST", w.repo, "/issues", object{"title": title, "body": body, "assignees": []task.Login{w.User()}}, &issue)
	giteatest.Tick()
	return w.ref(issue.Number)
}

func (w issueWorld) Reassign(issue task.IssueRef) {
	w.do("planner", "PATCH", w.numbered(issue), "/issues/%d", object{"assignees": []string{"colleague"}})
}

func (w issueWorld) Comment(issue task.IssueRef, by task.Login, body string) {
	w.world.Comment(w.numbered(issue), by, body)
}

func (w issueWorld) Label(issue task.IssueRef, by task.Login, name string, on bool) {
	w.world.Label(w.numbered(issue), by, name, on)
}
