package github

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"pablo/core/task"
	"pablo/core/text"
)

// mostPages stops a connection that never ends.
const mostPages = 200

// inquiry holds the questions about one repository, pull request or issue. An answer may add questions, such as for its next page.
type inquiry struct {
	// subject names the thing in errors.
	subject string
	// tolerates says which other errors leave an answer usable, besides a detail that is withheld.
	tolerates func(problem) bool
	// withheld are the details that the login may not read.
	withheld []problem
	unasked  []question
	// next are steps that need all answers so far. Each runs once no question is open, and may ask more.
	next []func()
	// get reads from the REST API, for a step that needs what GraphQL lacks.
	get func(path string, into any) error
	err error
	// lost is set when the whole request failed, so that err says nothing about the subject.
	lost bool
	// known is the pull request as it was last read, if it may be built on.
	known *task.PullRequest
	// outlines are those of its threads as they are now, if there are many.
	outlines map[task.ThreadID]threadOutline
	// scopes are the token's, as the last reply named them. A fine-grained token has none.
	scopes string
}

func (in *inquiry) then(step func()) { in.next = append(in.next, step) }

// withholds reports whether anything in one of the fields was withheld.
func (in *inquiry) withholds(fields ...string) bool {
	return slices.ContainsFunc(in.withheld, func(p problem) bool { return slices.ContainsFunc(fields, p.within) })
}

// question is one aliased field of a request.
type question struct {
	about *inquiry
	op    operation
	vars  variables
	take  func(json.RawMessage) error
}

// ask adds a question, whose answer reaches take only if nothing that R needs is missing from it.
func ask[R any](in *inquiry, op operation, vars variables, take func(R) error) {
	in.unasked = append(in.unasked, question{about: in, op: op, vars: vars, take: func(raw json.RawMessage) error {
		reply, err := decode[R](raw)
		if err != nil {
			return err
		}
		return take(reply)
	}})
}

// store is a take that only keeps the answer.
func store[R any](into *R) func(R) error {
	return func(reply R) error {
		*into = reply
		return nil
	}
}

func repoVars(repo task.Repo) variables { return variables{"owner": repo.Owner, "name": repo.Name} }

func numberVars(repo task.Repo, number int) variables { return repoVars(repo).with("number", number) }

func numbered(repo task.Repo, number int) string { return fmt.Sprintf("%s#%d", repo, number) }

func (v variables) with(name string, value any) variables {
	more := variables{name: value}
	maps.Copy(more, v)
	return more
}

// item is an answer about one pull request or issue.
type item[T any] struct{ Item T }

// identified is a node of which only the id was asked for.
type identified struct{ ID string }

// list is a connection of which one page is enough.
type list[N any] struct{ Nodes nodes[N] }

// nodes leaves out the nulls that stand for what was deleted or is hidden, unless it holds pointers.
type nodes[N any] []N

func (n *nodes[N]) UnmarshalJSON(data []byte) error {
	var all []*N
	err := json.Unmarshal(data, &all)
	for _, node := range all {
		if node != nil {
			*n = append(*n, *node)
		} else if reflect.TypeFor[N]().Kind() == reflect.Pointer {
			*n = append(*n, *new(N))
		}
	}
	return err
}

// mostIDs is how many nodes GitHub looks up at once.
const mostIDs = 100

// gone is the error for a node that was deleted between two questions.
func gone(p problem) bool { return p.Type == "NOT_FOUND" && text.Says(p.Message, "global id") }

// page is a part of a connection that is read to its end.
type page[N any] struct {
	Nodes    nodes[N]
	PageInfo struct {
		HasNextPage bool
		EndCursor   string `gh:"optional"`
	}
}

// paged is an answer that holds a page.
type paged[N any] struct{ Page page[N] }

//nolint:unparam // it is a pager's pick
func topPage[N any](reply paged[N]) (page[N], error) { return reply.Page, nil }

//nolint:unparam // it is a pager's pick
func itemPage[N any](reply item[paged[N]]) (page[N], error) { return reply.Item.Page, nil }

// pager reads a connection of N, whose pages come in answers of type R.
type pager[R, N any] struct {
	in    *inquiry
	op    operation
	vars  variables
	pick  func(R) (page[N], error)
	keep  func(N) error
	pages int
}

func paging[R, N any](in *inquiry, op operation, vars variables, pick func(R) (page[N], error), keep func(N) error) *pager[R, N] {
	return &pager[R, N]{in: in, op: op, vars: vars, pick: pick, keep: keep}
}

// start asks for the first page.
func (p *pager[R, N]) start() { ask(p.in, p.op, p.vars, p.take) }

// from keeps a page that is at hand, and asks for the next.
func (p *pager[R, N]) from(current page[N]) error {
	for _, node := range current.Nodes {
		if err := p.keep(node); err != nil {
			return err
		}
	}
	if !current.PageInfo.HasNextPage {
		return nil
	}
	cursor := current.PageInfo.EndCursor
	p.pages++
	if cursor == "" || cursor == p.vars["after"] || p.pages >= mostPages {
		return errors.New("GitHub's pages do not come to an end")
	}
	p.vars = maps.Clone(p.vars)
	p.vars["after"] = cursor
	p.start()
	return nil
}

func (p *pager[R, N]) take(reply R) error {
	current, err := p.pick(reply)
	if err != nil {
		return err
	}
	return p.from(current)
}
