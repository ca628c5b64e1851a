package githubtest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"pablo/core/lists"
	"pablo/core/task"
)

// Outsider is an account that may review, but that cannot be asked to.
const Outsider task.Login = "outsider"

func notFound() Reply { return message(http.StatusNotFound, "Not Found") }

func (s *Server) rest(req Request) Reply {
	var repo *Repo
	var route string
	switch parts := strings.Split(req.Path, "/"); {
	case req.Path == "/user":
		return jsonReply(http.StatusOK, object{"login": User})
	case len(parts) > 3 && parts[1] == "repositories":
		repo, route = s.repoByID("N_"+parts[2]), strings.Join(parts[3:], "/")
	case len(parts) > 4 && parts[1] == "repos":
		name := task.Repo{Host: req.Host, Owner: parts[2], Name: parts[3]}
		repo, route = s.findRepo(name), strings.Join(parts[4:], "/")
		if repo != nil && !repo.name.Is(name) && req.Method == http.MethodPost {
			moved := message(http.StatusTemporaryRedirect, "Moved Permanently")
			moved.Header = http.Header{"Location": {fmt.Sprintf("/repositories/%d/%s", repo.id, route)}}
			return moved
		}
	}
	if repo == nil || repo.gone {
		return notFound()
	}
	var id int64
	is := func(pattern string) bool {
		_, err := fmt.Sscanf(req.Method+" "+route, pattern, &id)
		return err == nil
	}
	switch {
	case is("GET actions/jobs/%d/logs"):
		return repo.jobLog(id)
	case is("GET check-runs/%d/annotations"):
		return repo.annotations(id)
	case is("GET actions/runs/%d/jobs"):
		return repo.latestJobs(id)
	case is("POST actions/runs/%d/rerun-failed-jobs"):
		return repo.rerun(id)
	case is("POST pulls/%d/requested_reviewers") && repo.pull(int(id)) != nil:
		return repo.pull(int(id)).requestReviews(req.Body)
	}
	return notFound()
}

// annotations has a warning on every job, as GitHub does when it retires an action.
func (r *Repo) annotations(id int64) Reply {
	notes := []object{{"path": ".github", "start_line": 1, "annotation_level": "warning", "message": "This action is out of date."}}
	for _, checks := range r.checks {
		if job := find(checks, func(c *checkRun) bool { return c.id == id && c.Annotation != "" }); job != nil {
			notes = append(notes, object{"path": ".github", "start_line": 7, "annotation_level": "failure", "message": job.Annotation})
		}
	}
	return jsonReply(http.StatusOK, notes)
}

func (r *Repo) jobLog(id int64) Reply {
	for _, checks := range r.checks {
		if job := find(checks, func(c *checkRun) bool { return c.id == id && !c.Status && c.finished() }); job != nil {
			var log strings.Builder
			for line := range strings.Lines(job.Log) {
				fmt.Fprintf(&log, "%s %s\n", job.Started.Format("2006-01-02T15:04:05.0000000Z"), strings.TrimSuffix(line, "\n"))
			}
			return Reply{Body: log.String()}
		}
	}
	return notFound()
}

func (r *Repo) latestJobs(run int64) Reply {
	for _, checks := range r.checks {
		jobs := lists.Filter(checks, func(c *checkRun) bool { return c.run == run && c.Attempt > 0 })
		var latest []object
		for _, job := range jobs {
			if job.Attempt == jobs[len(jobs)-1].Attempt {
				latest = append(latest, object{"id": job.id, "run_attempt": job.Attempt})
			}
		}
		if latest != nil {
			return jsonReply(http.StatusOK, object{"total_count": len(latest), "jobs": latest})
		}
	}
	return notFound()
}

// rerun queues the failed jobs again. As on GitHub, their old rows stay.
func (r *Repo) rerun(run int64) Reply {
	for sha, checks := range r.checks {
		jobs := lists.Filter(checks, func(c *checkRun) bool { return c.run == run && !c.Status })
		if len(jobs) == 0 {
			continue
		}
		if slices.ContainsFunc(jobs, func(c *checkRun) bool { return !c.finished() }) {
			return message(http.StatusForbidden, "This workflow is already running")
		}
		for _, job := range jobs {
			if again := job.Check; again.State.Verdict() != task.Green {
				again.State, again.Started = task.CheckQueued, time.Now()
				r.addCheck(sha, run, again)
			}
		}
		r.s.mutations = append(r.s.mutations, Reran)
		return jsonReply(http.StatusCreated, object{})
	}
	return notFound()
}

func (p *Pull) requestReviews(body string) Reply {
	var asked struct {
		Reviewers []task.Login
		Teams     []string `json:"team_reviewers"`
	}
	switch err := json.Unmarshal([]byte(body), &asked); {
	case err != nil:
		return message(http.StatusBadRequest, "Problems parsing JSON")
	case slices.Contains(asked.Reviewers, p.author):
		return message(http.StatusUnprocessableEntity, "Review cannot be requested from pull request author.")
	case slices.Contains(asked.Reviewers, Outsider):
		return message(http.StatusUnprocessableEntity, "Reviews may only be requested from collaborators.")
	}
	p.requested = append(p.requested, asked.Reviewers...)
	for _, slug := range asked.Teams {
		p.requested = append(p.requested, task.Login(p.repo.name.Owner+"/"+slug))
	}
	p.repo.s.mutations = append(p.repo.s.mutations, AskedReviewers)
	return jsonReply(http.StatusCreated, object{"number": p.number})
}
