package giteatest

import (
	"strings"
	"testing"
	"time"

	"pablo/core/expect"
)

// Runner speaks to Actions as a runner does, and runs nothing.
type Runner struct {
	server *Server
	header map[string]string
}

// AddRunner registers a runner for the jobs of owner/name that run on "any".
func (s *Server) AddRunner(t testing.TB, repo string) Runner {
	var invitation struct{ Token string }
	s.Call(t, Admin, "POST", "repos/"+repo+"/actions/runners/registration-token", nil, &invitation)
	r := Runner{server: s}
	var registered struct{ Runner struct{ UUID, Token string } }
	r.call(t, "Register", Object{"name": "runner", "token": invitation.Token, "labels": []string{"any"}}, &registered)
	r.header = map[string]string{"x-runner-uuid": registered.Runner.UUID, "x-runner-token": registered.Runner.Token}
	return r
}

func (r Runner) call(t testing.TB, method string, body, into any) {
	t.Helper()
	expect.OK(t, r.server.send("POST", "/api/actions/runner.v1.RunnerService/"+method, r.header, body, into))
}

// Finish waits for the next job, and ends it with a log. The result is "success", "failure" or "cancelled".
func (r Runner) Finish(t testing.TB, result, log string) {
	var fetched struct{ Task struct{ ID string } }
	Await(t, "a job", func() bool {
		r.call(t, "FetchTask", Object{}, &fetched)
		return fetched.Task.ID != ""
	})
	var rows []Object
	for line := range strings.SplitSeq(log, "\n") {
		rows = append(rows, Object{"time": time.Now().UTC(), "content": line})
	}
	r.call(t, "UpdateLog", Object{"taskId": fetched.Task.ID, "rows": rows, "noMore": true}, nil)
	r.call(t, "UpdateTask", Object{"state": Object{"id": fetched.Task.ID, "result": "RESULT_" + strings.ToUpper(result), "stoppedAt": time.Now().UTC()}}, nil)
}
