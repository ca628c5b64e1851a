package gitlab

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"pablo/adapters/forge/forgekit"
	"pablo/core/fault"
	"pablo/core/task"
	"pablo/core/text"
)

const (
	// GitLab takes a complexity of 250 and 10,000 characters. The rest is for what compose adds.
	mostCost   = 246
	mostLength = 8000
)

// question is one field at the root of a query. Several go in one request, as far as GitLab's limits allow.
type question struct {
	// field has its variables as $name.
	field string
	vars  object
	// repo, if set, gives $path.
	repo task.Repo
	// cost is about the complexity that GitLab works out.
	cost int

	// tried is the path that it was last asked with.
	tried  string
	answer json.RawMessage
	// user is who it was asked as.
	user task.Login
	err  error
}

// inProject is a question about a project's fields.
func inProject(repo task.Repo, fields string, vars object, cost int) *question {
	return &question{field: "project(fullPath:$path){" + fields + "}", repo: repo, vars: vars, cost: cost}
}

// inMergeRequest is a question about a merge request's fields, which it answers as an item.
func inMergeRequest(pull task.PullRef, fields string) *question {
	return inProject(pull.Repo, "item:mergeRequest(iid:$iid){"+fields+"}", object{"iid": strconv.Itoa(pull.Number)}, mostCost)
}

var variable = text.Pattern(`\$\w+`)

// compose makes one document of questions. A query also asks who the user is, since without a login GitLab answers as to a stranger.
func (c *client) compose(host task.Host, operation string, questions []*question) object {
	var declared, fields []string
	values := object{}
	if operation == "query" {
		fields = append(fields, "user:currentUser{username}")
	}
	for i, q := range questions {
		q.tried = c.pathOf(q.repo)
		fields = append(fields, alias(i)+":"+variable().ReplaceAllStringFunc(c.optional.Fit(host, q.field), func(written string) string {
			name, own := written[1:], written[1:]+strconv.Itoa(i)
			if _, seen := values[own]; !seen {
				declared, values[own] = append(declared, "$"+own+":"+typeOf(name)), q.vars[name]
			}
			if name == "path" {
				values[own] = q.tried
			}
			return "$" + own
		}))
	}
	if len(declared) > 0 {
		operation += "(" + strings.Join(declared, " ") + ")"
	}
	return object{"query": operation + "{" + strings.Join(fields, " ") + "}", "variables": values}
}

func alias(i int) string { return "q" + strconv.Itoa(i) }

type reply struct {
	Data   map[string]json.RawMessage
	Errors []problem
}

// run makes one request, and another if the server lacks a field that can be done without.
func (c *client) run(ctx context.Context, host task.Host, operation string, questions []*question) (reply, error) {
	document := c.compose(host, operation, questions)
	res, err := c.call(ctx, host, request{method: "POST", path: forgekit.GraphQLPath, body: document})
	if err != nil {
		return reply{}, err
	}
	got, err := decode[reply](host, res)
	if err == nil && got.Data == nil && len(got.Errors) == 0 {
		err = garbled(host, res)
	}
	for _, p := range got.Errors {
		c.optional.Learn(host, p.Message)
	}
	if got.Data == nil && c.compose(host, operation, questions)["query"] != document["query"] {
		return c.run(ctx, host, operation, questions)
	}
	return got, err
}

// askTogether answers questions in one request, or in halves if GitLab finds that too complex.
func (c *client) askTogether(ctx context.Context, host task.Host, questions []*question) error {
	got, err := c.run(ctx, host, "query", questions)
	if err == nil && got.Data == nil {
		if half := len(questions) / 2; half > 0 && text.Says(got.Errors[0].Message, "complexity") {
			return cmp.Or(c.askTogether(ctx, host, questions[:half]), c.askTogether(ctx, host, questions[half:]))
		}
		err = got.Errors[0].failure(host)
	}
	var user *account
	if err == nil && (json.Unmarshal(got.Data["user"], &user) != nil || user == nil) {
		err = loggedOut(host)
	}
	for i, q := range questions {
		q.answer, q.user, q.err = got.Data[alias(i)], user.account().Login, err
		for _, p := range got.Errors {
			if len(p.Path) == 0 || p.Path[0] == alias(i) {
				q.err = cmp.Or(q.err, p.failure(host))
			}
		}
		if q.err == nil && (q.answer == nil || string(q.answer) == "null") {
			q.err = notFound(host)
		}
	}
	return err
}

// ask answers questions in as few requests as will hold them. Its error is the host's, and each question has its own.
func (c *client) ask(ctx context.Context, host task.Host, questions ...*question) error {
	var packs [][]*question
	for _, q := range questions {
		i := slices.IndexFunc(packs, func(pack []*question) bool { return fits(append(slices.Clip(pack), q)) })
		if i < 0 {
			i, packs = len(packs), append(packs, nil)
		}
		packs[i] = append(packs[i], q)
	}
	results, err := forgekit.Each(ctx, packs, func(ctx context.Context, pack []*question) (struct{}, error) {
		return struct{}{}, c.askTogether(ctx, host, pack)
	})
	if err != nil {
		return err
	}
	if len(results) > 0 && !slices.ContainsFunc(results, func(r task.Result[struct{}]) bool { return r.Err == nil }) {
		return results[0].Err
	}
	return c.askMoved(ctx, host, questions)
}

func fits(pack []*question) bool {
	cost, length := 0, 0
	for _, q := range pack {
		cost, length = cost+q.cost, length+len(q.field)+len(q.field)/4 // with its variables' declarations
	}
	return cost <= mostCost && length <= mostLength
}

// askMoved asks again about the projects that were not found, if they have a new path.
func (c *client) askMoved(ctx context.Context, host task.Host, questions []*question) error {
	var again []*question
	gone := map[task.Repo]bool{}
	for _, q := range questions {
		if q.repo.Name == "" || forgekit.StatusOf(q.err) != http.StatusNotFound || gone[q.repo] {
			continue
		}
		moved, err := c.follow(ctx, q.repo, q.tried)
		switch {
		case fault.IsOutage(err):
			return err
		case err != nil:
			q.err = err
		case moved:
			again = append(again, q)
		default:
			gone[q.repo] = true
		}
	}
	if len(again) == 0 {
		return nil
	}
	return c.ask(ctx, host, again...)
}

// read is the answer to a question that has been asked.
func read[R any](q *question) (answer R, _ error) {
	if q.err != nil {
		return answer, q.err
	}
	if err := json.Unmarshal(q.answer, &answer); err != nil {
		return answer, fmt.Errorf("GitLab's answer is malformed: %s", forgekit.Quote(err.Error()))
	}
	return answer, nil
}

// askOne asks a question by itself.
func askOne[R any](ctx context.Context, c *client, host task.Host, q *question) (answer R, _ error) {
	if err := c.ask(ctx, host, q); err != nil {
		return answer, err
	}
	return read[R](q)
}

// askItem asks a question whose answer has a field with the alias "item".
func askItem[R any](ctx context.Context, c *client, q *question) (item R, _ error) {
	answer, err := askOne[struct{ Item *R }](ctx, c, q.repo.Host, q)
	if err != nil || answer.Item == nil {
		return item, cmp.Or(err, notFound(q.repo.Host))
	}
	return *answer.Item, nil
}

// mutate makes one change. GitLab lists its reasons for not making it in the answer.
func (c *client) mutate(ctx context.Context, repo task.Repo, mutation string, vars object) error {
	q := &question{field: mutation + "{errors}", vars: vars, repo: repo}
	got, err := c.run(ctx, repo.Host, "mutation", []*question{q})
	if err != nil {
		return err
	}
	if len(got.Errors) > 0 {
		err = got.Errors[0].failure(repo.Host)
		if forgekit.StatusOf(err) == http.StatusForbidden && strings.Contains(mutation, "$path") { // as it is for a path that nothing has
			if moved, _ := c.follow(ctx, repo, q.tried); moved {
				return c.mutate(ctx, repo, mutation, vars)
			}
		}
		return err
	}
	q.answer = got.Data[alias(0)]
	outcome, err := read[struct{ Errors []string }](q)
	if len(outcome.Errors) > 0 {
		return forgekit.Rejectf(http.StatusUnprocessableEntity, "%s answered: %s", repo.Host, forgekit.Quote(strings.Join(outcome.Errors, "; ")))
	}
	return err
}

// page is some of a connection.
type page[N any] struct {
	Nodes    []N
	PageInfo struct {
		HasNextPage bool
		EndCursor   string
	}
}

// paged is an answer with a connection under the alias "page", perhaps within an item.
type paged[N any] struct {
	Page *page[N]
	Item *paged[N]
}

func pageOf[N any](host task.Host, q *question) (page[N], error) {
	answer, err := read[paged[N]](q)
	if answer.Item != nil {
		answer = *answer.Item
	}
	if err != nil || answer.Page == nil {
		return page[N]{}, cmp.Or(err, notFound(host))
	}
	return *answer.Page, nil
}

// readOn adds the pages that follow one, which q reads when it is given $after.
func readOn[N any](ctx context.Context, c *client, host task.Host, q *question, last page[N]) ([]N, error) {
	all := last.Nodes
	for range mostPages {
		if !last.PageInfo.HasNextPage {
			return all, nil
		}
		next := &question{field: q.field, repo: q.repo, vars: object{}}
		maps.Copy(next.vars, q.vars)
		next.vars["after"] = last.PageInfo.EndCursor
		err := c.ask(ctx, host, next)
		if err == nil {
			last, err = pageOf[N](host, next)
		}
		if err != nil {
			return nil, err
		}
		all = append(all, last.Nodes...)
	}
	return nil, endless(host)
}

// readAll is the whole of a connection whose first page has been asked for.
func readAll[N any](ctx context.Context, c *client, host task.Host, q *question) ([]N, error) {
	first, err := pageOf[N](host, q)
	if err != nil {
		return nil, err
	}
	return readOn(ctx, c, host, q, first)
}

// askAll reads a connection through every page.
func askAll[N any](ctx context.Context, c *client, q *question) ([]N, error) {
	if err := c.ask(ctx, q.repo.Host, q); err != nil {
		return nil, err
	}
	return readAll[N](ctx, c, q.repo.Host, q)
}

// globalID is as gid://gitlab/Ci::Build/12.
type globalID string

// key is what REST knows the thing by.
func (id globalID) key() string {
	return text.Line(string(id[strings.LastIndexByte(string(id), '/')+1:]))
}

func (id globalID) number() int64 {
	number, _ := strconv.ParseInt(id.key(), 10, 64) // anything else has none
	return number
}

type account struct {
	ID       globalID `json:"gid"`
	Username string
	Bot      bool
}

// account is nobody's for the user to whom GitLab gives what deleted accounts wrote.
func (a *account) account() task.Account {
	if a == nil || a.Username == "ghost" {
		return task.Account{}
	}
	return task.Account{Login: task.Login(text.Line(a.Username)), Bot: a.Bot}
}

func (a *account) is(login task.Login) bool {
	return a != nil && strings.EqualFold(a.Username, string(login))
}
