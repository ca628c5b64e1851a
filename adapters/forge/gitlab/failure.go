package gitlab

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"pablo/adapters/forge/forgekit"
	"pablo/adapters/machine/proc"
	"pablo/core/fault"
	"pablo/core/task"
	"pablo/core/text"
)

const oldestServer = "17.0"

var errExpired = errors.New("glab's login has expired")

func outagef(format string, args ...any) error { return fault.Outage(fmt.Errorf(format, args...)) }

func howToLogIn(host task.Host) string {
	name, _, _ := strings.Cut(string(host), "/")
	return "`glab auth login --hostname " + name + "`"
}

func loggedOut(host task.Host) error {
	return fault.Outage(forgekit.Rejectf(http.StatusUnauthorized, "glab is not logged in to %s; run %s", host, howToLogIn(host)))
}

func notFound(host task.Host) error {
	return forgekit.Rejectf(http.StatusNotFound, "not found on %s; check the name, and with `glab auth status` that this account can see it", host)
}

func garbled(host task.Host, res *forgekit.Response) error {
	return fault.Outage(cli.Garbled(host, res.Body.String()))
}

func endless(host task.Host) error {
	return fmt.Errorf("%s gave over %d pages of one list; try again later", host, mostPages)
}

// exitFailure explains a glab that failed with no whole response to show for it.
func exitFailure(host task.Host, exit *proc.Error) error {
	// glab frames an error with blank lines and a heading, and wraps it.
	said := strings.TrimPrefix(strings.Join(strings.Fields(text.Clean(exit.Stderr)), " "), "ERROR ")
	switch {
	case text.Says(said, "unknown flag", "unknown command"):
		return outagef("glab is too old (%s); update it", forgekit.Quote(said))
	case text.Says(said, "unauthenticated"):
		return loggedOut(host)
	case text.Says(said, "invalid_grant", "refresh token"):
		return outagef("%w; run %s", errExpired, howToLogIn(host))
	}
	return fault.Outage(cmp.Or(forgekit.Unreachable(host, said), fmt.Errorf("asking %s: glab said: %s", host, forgekit.Quote(cmp.Or(said, exit.Error())))))
}

// statusFailure explains a response whose status is not 2xx.
func statusFailure(host task.Host, res *forgekit.Response) error {
	said := strings.TrimSpace(fmt.Sprintf("%s (HTTP %d)", forgekit.Quote(complaint(res.Body.Bytes())), res.Status))
	switch code := res.Status; {
	case code == http.StatusTooManyRequests:
		return forgekit.RateLimited(host, res)
	case code == http.StatusUnauthorized:
		return fault.Outage(forgekit.Rejectf(code, "%s refused glab's login: %s; run %s, or correct GITLAB_TOKEN", host, said, howToLogIn(host)))
	case code == http.StatusForbidden:
		return forgekit.Rejectf(code, "%s refused: %s; check the account's role, and that its token has the scope api", host, said)
	case code == http.StatusNotFound:
		return notFound(host)
	case code >= http.StatusInternalServerError, code == http.StatusRequestTimeout:
		return fmt.Errorf("%s is having trouble: %s; try again later", host, said)
	}
	return forgekit.Rejectf(res.Status, "%s answered: %s", host, said)
}

// complaint is the words of an error's body. Its message may be a text, a list, or a list for each field.
func complaint(body []byte) string {
	var said struct {
		Message     json.RawMessage
		Error       string
		Description string `json:"error_description"`
		Errors      []problem
	}
	_ = json.Unmarshal(body, &said) // a gateway answers in HTML, which is not worth quoting
	if len(said.Errors) > 0 {
		return said.Errors[0].Message
	}
	var message string
	if json.Unmarshal(said.Message, &message) != nil {
		message = strings.NewReplacer(`":`, " ", `"`, "", "[", "", "]", "", "{", "", "}", "", ",", ", ").Replace(string(said.Message))
	}
	return cmp.Or(message, said.Description, said.Error)
}

// problem is one entry of a GraphQL reply's errors.
type problem struct {
	Message string
	// Path starts with the alias of a question, or with the operation if the document itself is at fault.
	Path []any
}

func (p problem) failure(host task.Host) error {
	switch said := forgekit.Quote(p.Message); {
	case forgekit.UnknownField(p.Message) != "":
		return forgekit.Rejectf(http.StatusUnprocessableEntity, "%s is too old for this: %s; pablo needs GitLab %s or later, and a recent one to request changes", host, said, oldestServer)
	case text.Says(said, "permission"):
		return forgekit.Rejectf(http.StatusForbidden, "%s refused: %s; check the account's role, and that its token has the scope api", host, said)
	default:
		return fmt.Errorf("%s answered: %s", host, said)
	}
}
