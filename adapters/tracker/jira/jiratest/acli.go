// Package jiratest stands in for acli, with the habits that its users have recorded: the short list
// of fields that a search allows, its silent stop at 30, a refused move that exits 0, and a moved
// issue that exits 1.
package jiratest

import (
	"flag"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"pablo/adapters/tracker/trackertest"
	"pablo/core/task"
)

const (
	// Site is the one that acli is logged in to at first.
	Site = "acme.atlassian.net"
	// ViewedComments is how many of an issue's comments a view holds: the oldest, which is the harder case.
	ViewedComments = 20

	program = "acli"
)

// New starts a fake Jira.
func New(t testing.TB) *trackertest.Server {
	return trackertest.New(t, trackertest.CLI{Tracker: task.JiraTracker, Program: program, Answer: answer}, Site)
}

// RunAsStandIn must come first in TestMain.
func RunAsStandIn() { trackertest.RunAsStandIn(program) }

type object = map[string]any

// command is a run of `acli jira workitem`, with its flags.
type command struct {
	*trackertest.State
	jql, fields, key, status, id, bodyFormat string
	limit                                    int
	paginate                                 bool
}

func fail(format string, args ...any) trackertest.Reply {
	return trackertest.Failure("✗ Error: "+format, args...)
}

func answer(state *trackertest.State, call trackertest.Call) trackertest.Reply {
	firstFlag := slices.IndexFunc(call.Args, func(arg string) bool { return strings.HasPrefix(arg, "-") })
	if firstFlag < 0 {
		firstFlag = len(call.Args)
	}
	words := strings.Join(call.Args[:firstFlag], " ")
	switch {
	case words == "jira auth status" && state.Condition == trackertest.LoggedOut:
		return fail("unauthorized: use 'acli jira auth login' to authenticate")
	case words == "jira auth status":
		return trackertest.Reply{Stdout: fmt.Sprintf("✓ Authenticated\n  Site: %s\n  Email: %s@example.com\n", state.Site, trackertest.User)}
	case words == "confluence auth status" && len(state.Pages) == 0:
		return fail("unauthorized: use 'acli confluence auth login' to authenticate")
	case words == "confluence auth status":
		return trackertest.Reply{Stdout: fmt.Sprintf("✓ Authenticated\n  Site: %s\n", state.Site)}
	case state.Condition == trackertest.RateLimited:
		return fail("rate limit exceeded")
	case state.Condition != trackertest.Working:
		return fail("failed to fetch work items")
	}
	c := command{State: state}
	if err := c.parse(call.Args[firstFlag:]); err != nil {
		return fail("unknown flag: %v", err)
	}
	switch key, viewing := strings.CutPrefix(words, "jira workitem view "); {
	case viewing:
		return c.view(key)
	case words == "jira workitem search":
		return c.search()
	case words == "jira workitem comment list":
		return c.listComments()
	case words == "confluence page view":
		return c.viewPage()
	case words == "jira workitem transition":
		return c.transition()
	}
	return fail("unknown command %q", words)
}

func (c *command) parse(args []string) error {
	const silentLimit = 30
	flags := flag.NewFlagSet(program, flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	for name, into := range map[string]*string{"jql": &c.jql, "fields": &c.fields, "key": &c.key, "status": &c.status, "id": &c.id, "body-format": &c.bodyFormat} {
		flags.StringVar(into, name, "", "")
	}
	flags.IntVar(&c.limit, "limit", silentLimit, "")
	flags.BoolVar(&c.paginate, "paginate", false, "")
	flags.Bool("json", false, "")
	flags.Bool("yes", false, "")
	return flags.Parse(args)
}

func noSuchIssue() trackertest.Reply {
	return fail("Issue does not exist or you do not have permission to see it.")
}

func (c command) view(key string) trackertest.Reply {
	issue := c.Find(key)
	if issue == nil {
		return noSuchIssue()
	}
	reply := trackertest.Printed(c.show(issue))
	if issue.Keys[0] != key {
		reply.Stderr, reply.Code = fail("command execution failed").Stderr, 1
	}
	return reply
}

func (c command) viewPage() trackertest.Reply {
	body, found := c.Pages[c.id]
	if !found {
		return fail("page not found")
	}
	value := object{"value": trackertest.Printed(document(body)).Stdout}
	return trackertest.Printed(object{"id": c.id, "title": "Page " + c.id, "body": object{c.bodyFormat: value}})
}

func (c command) links(issue *trackertest.Issue) (links []object) {
	blocks := object{"name": "Blocks", "inward": "is blocked by", "outward": "blocks"}
	for _, other := range c.Issues {
		if slices.Contains(issue.Blocks, other) {
			links = append(links, object{"type": blocks, "outwardIssue": object{"key": other.Keys[0]}})
		}
		if slices.Contains(other.Blocks, issue) {
			links = append(links, object{"type": blocks, "inwardIssue": object{"key": other.Keys[0]}})
		}
	}
	return links
}

func (c command) search() trackertest.Reply {
	for field := range strings.SplitSeq(c.fields, ",") {
		if !slices.Contains(strings.Fields("issuetype key assignee priority status summary labels reporter creator description"), field) {
			return fail("field '%s' is not allowed", field)
		}
	}
	matches, err := parseJQL(c.State, c.jql)
	if err != nil {
		return fail("failed to parse JQL query: %v", err)
	}
	items := []object{}
	for _, issue := range slices.SortedFunc(slices.Values(c.Issues), func(a, b *trackertest.Issue) int { return b.Updated.Compare(a.Updated) }) {
		if matches(issue) && (c.paginate || len(items) < c.limit) {
			items = append(items, c.show(issue))
		}
	}
	return trackertest.Printed(items)
}

func (c command) listComments() trackertest.Reply {
	const pageSize = 50
	issue := c.Find(c.key)
	if issue == nil {
		return noSuchIssue()
	}
	var all []object
	for i, said := range issue.Of(task.Commented) {
		all = append(all, object{"id": strconv.Itoa(i + 1), "author": said.Author.Login, "body": said.Text, "visibility": "public"})
	}
	var reply trackertest.Reply
	for page := range slices.Chunk(all, pageSize) {
		reply.Stdout += trackertest.Printed(object{"comments": page, "total": len(all)}).Stdout + "\n"
		if !c.paginate {
			break
		}
	}
	return reply
}

func (c command) transition() trackertest.Reply {
	result, moved := object{"id": c.key, "status": "FAILURE", "message": "No allowed transitions found for given status"}, 0
	if issue := c.Find(c.key); issue != nil && c.Enter(issue, trackertest.User, c.status) {
		result["status"], result["message"], moved = "SUCCESS", "", 1
	}
	return trackertest.Printed(object{"results": []object{result}, "totalCount": 1, "successCount": moved})
}

func statusID(name string) string {
	return strconv.Itoa(slices.Index(trackertest.Workflow(), name) + 1)
}

func stamp(at time.Time) string {
	return at.In(time.FixedZone("", int(2*time.Hour/time.Second))).Format("2006-01-02T15:04:05.000-0700")
}

func document(body string) object {
	if body == "" {
		return nil
	}
	var paragraphs []object
	for paragraph := range strings.SplitSeq(body, "\n\n") {
		paragraphs = append(paragraphs, object{"type": "paragraph", "content": []object{{"type": "text", "text": paragraph}}})
	}
	return object{"type": "doc", "version": 1, "content": paragraphs}
}

// show gives only the fields that were asked for.
func (c command) show(issue *trackertest.Issue) object {
	thread, comments := issue.Of(task.Commented), []object{}
	for i, said := range thread[:min(len(thread), ViewedComments)] {
		comments = append(comments, object{
			"id": strconv.Itoa(i + 1), "created": stamp(said.At), "body": document(said.Text),
			"author": object{"displayName": said.Author.Login, "accountType": "atlassian"},
		})
	}
	all := object{
		"summary": issue.Title, "description": document(issue.Body), "labels": issue.Labels, "updated": stamp(issue.Updated),
		"status": object{"id": statusID(issue.Status), "name": issue.Status}, "comment": object{"comments": comments, "total": len(thread)},
		"issuelinks": c.links(issue),
	}
	if issue.Parent != nil {
		all["parent"] = object{"id": issue.Parent.ID, "key": issue.Parent.Keys[0]}
	}
	fields := object{}
	for name := range strings.SplitSeq(c.fields, ",") {
		fields[name] = all[name]
	}
	return object{"id": issue.ID, "key": issue.Keys[0], "self": "https://jira.internal.example/issue/" + issue.ID, "changelog": nil, "fields": fields}
}
