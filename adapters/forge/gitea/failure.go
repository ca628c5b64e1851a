package gitea

import (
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

var (
	// errNoRoute is a request that this version of the server does not know.
	errNoRoute = errors.New("the server has no such request")
	// errNoData is a tea that cannot send nested JSON.
	errNoData = errors.New("this tea has no --data")
)

func numbered(repo task.Repo, number int) string { return fmt.Sprintf("%s#%d", repo, number) }

func howToLogIn(host task.Host) string { return "`tea login add --url https://" + string(host) + "`" }

// exitFailure explains a tea that failed with no whole response to show for it.
func exitFailure(host task.Host, exit *proc.Error) error {
	said := strings.TrimLeft(exit.Stderr, "0123456789/: ") // tea dates its errors, which would make news of each
	switch {
	case text.Says(said, "not defined: -data"):
		return forgekit.Unsent(errNoData)
	case text.Says(said, "not defined", "no help topic"):
		return fault.Outage(forgekit.Unsent(fmt.Errorf("tea is too old (%s); install %s or later", forgekit.Quote(text.FirstLine(said)), oldestTea)))
	}
	if _, cause, namesURL := strings.Cut(said, `": `); namesURL {
		said = cause
	}
	err := forgekit.Unreachable(host, said)
	switch {
	case err == nil:
		err = fmt.Errorf("asking %s: tea failed: %s", host, forgekit.Quote(said))
	case text.Says(said, "dial "):
		err = forgekit.Unsent(err)
	}
	return fault.Outage(err)
}

// statusFailure explains a response whose status is not 2xx.
func statusFailure(host task.Host, as login, res *forgekit.Response) error {
	var body struct{ Message string }
	fromAPI := json.Unmarshal(res.Body.Bytes(), &body) == nil // a gateway answers in HTML, which is not worth quoting
	said := strings.TrimSpace(fmt.Sprintf("%s (HTTP %d)", forgekit.Quote(body.Message), res.Status))
	switch status := res.Status; {
	case status == http.StatusTooManyRequests:
		return forgekit.RateLimited(host, res)
	case status == http.StatusUnauthorized:
		return fault.Outage(forgekit.Rejectf(res.Status, "%s refused tea's login: %s; %s", host, said, as.renewal()))
	case status == http.StatusForbidden:
		return forgekit.Rejectf(res.Status, "%s refused: %s; check the account's rights, and the scopes of tea's token", host, said)
	case !fromAPI && (status == http.StatusNotFound || status == http.StatusMethodNotAllowed):
		return forgekit.Unsent(fmt.Errorf("%s: %w (HTTP %d); check the URL in `tea login list`", host, errNoRoute, status))
	case status == http.StatusNotFound:
		return forgekit.Rejectf(res.Status, "not found on %s; check the name, and that the account in `tea login list` can see it", host)
	case status >= http.StatusBadGateway:
		return fault.Outage(fmt.Errorf("%s timed out or is down (HTTP %d); try again later", host, status))
	case status >= http.StatusInternalServerError:
		return fmt.Errorf("%s is having trouble: %s; try again later", host, said)
	}
	return forgekit.Rejectf(res.Status, "%s answered: %s", host, said)
}
