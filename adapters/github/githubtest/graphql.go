package githubtest

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"
)

// object is a GraphQL object. A field is a scalar, an object, a list of objects, a resolver or a *problem.
type object map[string]any

// resolver works a field out from its arguments.
type resolver = func(arguments) any

// problem makes a field null, and adds to the reply's errors.
type problem struct {
	Type    string `json:"type,omitempty"`
	Message string `json:"message"`
	Path    []any  `json:"path,omitempty"`
}

func problemf(kind, format string, args ...any) *problem {
	return &problem{Type: kind, Message: fmt.Sprintf(format, args...)}
}

type arguments map[string]any

func (a arguments) text(name string) string {
	text, _ := a[name].(string)
	return text
}

// number is zero for an argument that was not given.
func (a arguments) number(name string) int {
	number, _ := strconv.Atoi(fmt.Sprint(a[name]))
	return number
}

func (a arguments) input(name string) arguments {
	input, _ := a[name].(map[string]any)
	return input
}

// allows reports whether a list argument has the value, or was not given.
func (a arguments) allows(name, value string) bool {
	list, given := a[name].([]any)
	return !given || slices.Contains(list, any(value))
}

// connection pages through items, showing only those that are asked for.
func connection[T any](args arguments, items []T, show func(T) object) object {
	const largestPage = 100
	if args.input("orderBy").text("direction") == "DESC" {
		items = slices.Clone(items)
		slices.Reverse(items)
	}
	first, last := args.number("first"), args.number("last")
	if size := max(first, last); size < 1 || size > largestPage {
		return object{"nodes": problemf("EXCESSIVE_PAGINATION", "A page must hold 1 to %d records.", largestPage)}
	}
	from := min(args.number("after"), len(items))
	to := min(from+first, len(items))
	if last > 0 {
		from, to = max(0, len(items)-last), len(items)
	}
	nodes := []object{}
	for _, item := range items[from:to] {
		nodes = append(nodes, show(item))
	}
	return object{"nodes": nodes, "totalCount": len(items), "pageInfo": object{"hasNextPage": to < len(items), "endCursor": strconv.Itoa(to)}}
}

func listed[T any](items []T, show func(T) object) resolver {
	return func(args arguments) any { return connection(args, items, show) }
}

func (o object) with(more object) object {
	maps.Copy(o, more)
	return o
}

// execution is one run of a document.
type execution struct {
	document  *ast.QueryDocument
	variables map[string]any
	problems  []problem
}

func (s *Server) graphQL(req Request) Reply {
	var body struct {
		Query     string
		Variables map[string]any
	}
	if err := json.Unmarshal([]byte(req.Body), &body); err != nil {
		return message(http.StatusBadRequest, "Problems parsing JSON")
	}
	document, err := parser.ParseQuery(&ast.Source{Input: body.Query})
	if err != nil || len(document.Operations) != 1 {
		return jsonReply(http.StatusOK, object{"errors": []problem{{Message: fmt.Sprintf("Expected one operation: %v", err)}}})
	}
	operation, root := document.Operations[0], s.queries(req.Host)
	if operation.Operation == ast.Mutation {
		root = s.changes()
	}
	run := &execution{document: document, variables: body.Variables}
	reply := object{"data": run.complete(root, operation.SelectionSet, nil)}
	if run.problems != nil {
		reply["errors"] = run.problems
	}
	return jsonReply(http.StatusOK, reply)
}

func (e *execution) complete(value any, selections ast.SelectionSet, path []any) any {
	switch value := value.(type) {
	case *problem:
		e.problems = append(e.problems, problem{Type: value.Type, Message: value.Message, Path: slices.Clone(path)})
		return nil
	case []object:
		list := make([]any, len(value))
		for i, element := range value {
			list[i] = e.complete(element, selections, append(path, i))
		}
		return list
	case object:
		if value == nil {
			return nil
		}
		out := object{}
		e.selectInto(out, value, selections, path)
		return out
	}
	return value
}

func (e *execution) selectInto(out, source object, selections ast.SelectionSet, path []any) {
	for _, selection := range selections {
		switch selection := selection.(type) {
		case *ast.Field:
			out[selection.Alias] = e.complete(e.resolve(source, selection), selection.SelectionSet, append(path, selection.Alias))
		case *ast.InlineFragment:
			if source.is(selection.TypeCondition) {
				e.selectInto(out, source, selection.SelectionSet, path)
			}
		case *ast.FragmentSpread:
			if fragment := e.document.Fragments.ForName(selection.Name); source.is(fragment.TypeCondition) {
				e.selectInto(out, source, fragment.SelectionSet, path)
			}
		}
	}
}

// is trusts that an abstract type is named only where it applies.
func (o object) is(kind string) bool {
	return o["__typename"] == kind || kind == "Actor" || kind == "StatusCheckRollupContext"
}

func (e *execution) resolve(source object, field *ast.Field) any {
	value, known := source[field.Name]
	if !known {
		return problemf("", "The fake has no field '%s' on %v", field.Name, source["__typename"])
	}
	resolve, lazy := value.(resolver)
	if !lazy {
		return value
	}
	args := arguments{}
	for _, argument := range field.Arguments {
		var err error
		if args[argument.Name], err = argument.Value.Value(e.variables); err != nil {
			return problemf("", "%v", err)
		}
	}
	return resolve(args)
}
