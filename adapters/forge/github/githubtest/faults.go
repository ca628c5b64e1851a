package githubtest

import (
	"net/http"
	"strconv"
	"strings"
	"time"

	"pablo/core/task"
)

// Request is what gh sent.
type Request struct {
	Host task.Host
	// Path is the same on every host: /graphql, or /repos/….
	Method, Path, Body string
	// Gone is closed when gh hangs up or the test ends.
	Gone <-chan struct{}
}

// Reply is what gh gets. A Status of zero is 200.
type Reply struct {
	Status int
	Header http.Header
	Body   string
}

// Fault stands between gh and the fake. Calling answer serves the request as usual.
// It runs with no lock held, so it may play other people.
type Fault func(req Request, answer func() Reply) Reply

// Fail puts a fault in the way of every request, or with nil takes it away.
func (s *Server) Fail(fault Fault) {
	defer s.lock()()
	s.fault = fault
}

// When narrows the fault to requests whose path or body contains part.
func When(part string, fault Fault) Fault {
	return func(req Request, answer func() Reply) Reply {
		if strings.Contains(req.Path+req.Body, part) {
			return fault(req, answer)
		}
		return answer()
	}
}

// Always answers with the reply.
func Always(reply Reply) Fault { return func(Request, func() Reply) Reply { return reply } }

// Unauthorized is the Fault of a token that has been revoked.
func Unauthorized(Request, func() Reply) Reply {
	return message(http.StatusUnauthorized, "Bad credentials")
}

// BadGateway is the Fault of a host that is down, or that gave up on a query.
func BadGateway(Request, func() Reply) Reply {
	return Reply{Status: http.StatusBadGateway, Body: "<html>Bad Gateway</html>"}
}

// Hang is the Fault of never answering.
func Hang(req Request, _ func() Reply) Reply {
	<-req.Gone
	return Reply{}
}

// RateLimited is the primary limit, which lasts until the given time.
func RateLimited(until time.Time) Fault {
	reply := jsonReply(http.StatusOK, object{"errors": []object{{"type": "RATE_LIMIT", "message": "API rate limit already exceeded"}}})
	reply.Header = http.Header{"X-Ratelimit-Remaining": {"0"}, "X-Ratelimit-Reset": {strconv.FormatInt(until.Unix(), 10)}}
	return Always(reply)
}

// Throttled is the secondary limit, which asks for a wait.
func Throttled(wait time.Duration) Fault {
	reply := message(http.StatusForbidden, "You have exceeded a secondary rate limit.")
	reply.Header = http.Header{"Retry-After": {strconv.Itoa(int(wait.Seconds()))}}
	return Always(reply)
}

// TooHeavy times out on a query that names more than most pull requests.
func TooHeavy(most int, timeout Fault) Fault {
	return func(req Request, answer func() Reply) Reply {
		if strings.Count(req.Body, "pullRequest(") > most {
			return timeout(req, answer)
		}
		return answer()
	}
}
