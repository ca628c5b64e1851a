package github

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"pablo/adapters/forge/forgekit"
	"pablo/adapters/machine/proc"
	"pablo/core/fault"
	"pablo/core/forge"
	"pablo/core/task"
	"pablo/core/text"
)

const (
	// oldestServer has merge queues, and so isInMergeQueue, the newest field that every poll needs.
	oldestServer = "3.12"
	exitNoToken  = 4
)

// cause is what the package needs to know of a failure in order to go on.
type cause int

const (
	unexplained cause = iota
	// tooHeavy is a query that GitHub gave up on. A smaller one may pass.
	tooHeavy
	// silent is a request that met its deadline.
	silent
	missing
	forbidden
	// rejected is a change that GitHub understood and will not make.
	rejected
	unknownFlag
	unknownField
	noProjectScope
)

// failure is an error with a cause.
type failure struct {
	cause cause
	text  string
}

func failf(why cause, format string, args ...any) error {
	return &failure{cause: why, text: fmt.Sprintf(format, args...)}
}

func (f *failure) Error() string { return f.text }

func (f *failure) Is(target error) bool { return f.cause == missing && target == fault.ErrNotFound }

func causeOf(err error) cause {
	if f, ok := errors.AsType[*failure](err); ok {
		return f.cause
	}
	if errors.Is(err, forgekit.ErrSilent) {
		return silent
	}
	return unexplained
}

func authCommand(verb string, host task.Host) string {
	if host == publicHost {
		return "gh auth " + verb
	}
	return fmt.Sprintf("gh auth %s --hostname %s", verb, host)
}

func loginCommand(host task.Host) string { return authCommand("login", host) }

func howToLogIn(host task.Host) string { return "`" + loginCommand(host) + "`" }

// unlessUnclaimed puts the likelier cause first for a host that is taken for GitHub only because no other forge's CLI is logged in to it.
func unlessUnclaimed(host task.Host, err error) error {
	if text.Says(string(host), "github", ".ghe.com") {
		return err
	}
	return unclaimed{host, err}
}

type unclaimed struct {
	host task.Host
	err  error
}

func (u unclaimed) Unwrap() error { return u.err }

func (u unclaimed) Error() string {
	cause, _, _ := strings.Cut(u.err.Error(), ";") // without its own cure
	return fmt.Sprintf("no forge's CLI is logged in to %s (%s); run %s for GitHub, `glab auth login --hostname %[1]s` for GitLab, "+
		"or `tea login add --url https://%[1]s` for Gitea or Forgejo", u.host, cause, howToLogIn(u.host))
}

func noAPI(host task.Host) error {
	return unlessUnclaimed(host, fmt.Errorf("%s has no GitHub API; check the repository's remote", host))
}

// exitFailure explains a gh that failed with no whole response to show for it.
func exitFailure(host task.Host, exit *proc.Error) error {
	switch {
	case exit.Code == exitNoToken:
		return unlessUnclaimed(host, fmt.Errorf("gh is not logged in to %s; run %s", host, howToLogIn(host)))
	case text.Says(exit.Stderr, "unknown flag"):
		return failf(unknownFlag, "gh is too old (%s); update it", forgekit.Quote(text.FirstLine(exit.Stderr)))
	}
	if err := forgekit.Unreachable(host, exit.Stderr); err != nil {
		return err
	}
	return fmt.Errorf("asking %s: %s", host, forgekit.Quote(exit.Error()))
}

// statusFailure explains a response whose status is not 2xx.
func statusFailure(host task.Host, res *forgekit.Response) error {
	var body struct{ Message string }
	_ = json.Unmarshal(res.Body.Bytes(), &body) // a gateway answers in HTML, which is not worth quoting
	said := strings.TrimSpace(fmt.Sprintf("%s (HTTP %d)", forgekit.Quote(body.Message), res.Status))
	limited := text.Says(said, "rate limit") || res.Header["retry-after"] != "" || res.Header["x-ratelimit-remaining"] == "0"
	switch status := res.Status; {
	case status == http.StatusTooManyRequests, status == http.StatusForbidden && limited:
		return rateLimit(host, res, said)
	case status == http.StatusUnauthorized:
		return fmt.Errorf("%s refused gh's login: %s; run `%s`, or correct the token that the environment gives gh", host, said, loginCommand(host))
	case status == http.StatusForbidden:
		return refusal(host, said, res.Header["x-github-sso"] != "")
	case status == http.StatusNotFound, status == http.StatusGone:
		return notFound(host, said)
	case status == http.StatusUnprocessableEntity:
		return failf(rejected, "%s", said)
	case status == http.StatusBadGateway, status == http.StatusGatewayTimeout:
		return failf(tooHeavy, "%s timed out or is down (HTTP %d); try again later", host, status)
	case status >= http.StatusInternalServerError:
		return fmt.Errorf("%s is having trouble: %s; try again later", host, said)
	}
	return fmt.Errorf("%s answered: %s", host, said)
}

func notFound(host task.Host, said string) error {
	return failf(missing, "not found on %s: %s; check the name, and with `%s` that this account can see it", host, said, authCommand("status", host))
}

func refusal(host task.Host, said string, sso bool) error {
	if sso || text.Says(said, "saml") {
		return failf(forbidden, "%s; authorise gh for the organisation's single sign-on with `%s`", said, authCommand("refresh", host))
	}
	return failf(forbidden, "%s refused: %s; `%s` shows the account and its scopes", host, said, authCommand("status", host))
}

func rateLimit(host task.Host, res *forgekit.Response, said string) error {
	now, wait := time.Now(), time.Duration(0)
	// Every response says when the primary limit resets, also when another limit was met.
	primary := res.Header["x-ratelimit-remaining"] == "0" || res.Status < http.StatusMultipleChoices && !text.Says(said, "secondary")
	if seconds, err := strconv.Atoi(res.Header["retry-after"]); err == nil {
		wait = time.Duration(seconds) * time.Second
	} else if reset, err := strconv.ParseInt(res.Header["x-ratelimit-reset"], 10, 64); err == nil && primary {
		theirNow, err := time.Parse(time.RFC1123, res.Header["date"])
		if err != nil {
			theirNow = now
		}
		wait = time.Unix(reset, 0).Sub(theirNow)
	}
	return &fault.RateLimitError{Source: string(host), Until: now.Add(forgekit.Wait(wait))}
}

// problem is one entry of a GraphQL reply's errors.
type problem struct {
	Type    string
	Message string
	// Path holds field names and list indexes, starting with the alias.
	Path []json.RawMessage
}

func (p problem) alias() string {
	if len(p.Path) == 0 {
		return ""
	}
	return strings.Trim(string(p.Path[0]), `"`)
}

func (p problem) within(field string) bool {
	return slices.ContainsFunc(p.Path, func(step json.RawMessage) bool { return string(step) == strconv.Quote(field) })
}

func (p problem) rateLimited() bool {
	return p.Type == "RATE_LIMIT" || p.Type == "RATE_LIMITED" || len(p.Path) == 0 && text.Says(p.Message, "rate limit")
}

// subjectDepth is the longest path of the thing that was asked for. Anything deeper is a detail of it.
const subjectDepth = 2

func (p problem) withholdsDetail() bool { return p.Type == "FORBIDDEN" && len(p.Path) > subjectDepth }

func (p problem) failure(host task.Host) error {
	said := forgekit.Quote(p.Message)
	switch {
	case p.Type == "RESOURCE_LIMITS_EXCEEDED", p.Type == "MAX_NODE_LIMIT_EXCEEDED", text.Says(said, "timeout"), text.Says(said, "timed out"):
		return failf(tooHeavy, "%s gave up on the query: %s", host, said)
	case p.Type == "NOT_FOUND" && len(p.Path) <= subjectDepth:
		return notFound(host, said)
	case p.Type == "INSUFFICIENT_SCOPES" && text.Says(p.Message, "project'"):
		return failf(noProjectScope, "gh's login may not use GitHub Projects; run `%s --scopes project`", authCommand("refresh", host))
	case p.Type == "FORBIDDEN", p.Type == "INSUFFICIENT_SCOPES":
		return refusal(host, said, false)
	case text.Says(said, "draft pull requests are not supported"):
		return forge.ErrNoDrafts
	case p.Type == "UNPROCESSABLE":
		return failf(rejected, "%s answered: %s", host, said)
	case text.Says(said, "doesn't exist on type 'query'"): // GitLab has GraphQL at the same path
		return noAPI(host)
	case forgekit.UnknownField(said) != "":
		return failf(unknownField, "%s is too old for this query: %s; pablo needs Enterprise Server %s or later", host, said, oldestServer)
	}
	return fmt.Errorf("%s answered: %s", host, said)
}
