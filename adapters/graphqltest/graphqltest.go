// Package graphqltest runs GraphQL documents over plain objects, for the fakes of services that speak it.
package graphqltest

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"
)

// Object is a GraphQL object. A field is a scalar, an object, a list of objects, a Resolver or a *Problem.
type Object map[string]any

// Resolver works a field out from its arguments.
type Resolver = func(Arguments) any

// Problem makes a field null, and adds to the reply's errors.
type Problem struct {
	Type    string `json:"type,omitempty"`
	Message string `json:"message"`
	Path    []any  `json:"path,omitempty"`
}

// Problemf is a Problem of a kind.
func Problemf(kind, format string, args ...any) *Problem {
	return &Problem{Type: kind, Message: fmt.Sprintf(format, args...)}
}

// Arguments are those of one field.
type Arguments map[string]any

// Text is empty for an argument that was not given.
func (a Arguments) Text(name string) string {
	text, _ := a[name].(string)
	return text
}

// Number is zero for an argument that was not given.
func (a Arguments) Number(name string) int {
	number, _ := strconv.Atoi(fmt.Sprint(a[name]))
	return number
}

// Input is an argument that has fields of its own.
func (a Arguments) Input(name string) Arguments {
	input, _ := a[name].(map[string]any)
	return input
}

// Allows reports whether a list argument has the value, or was not given.
func (a Arguments) Allows(name, value string) bool {
	list, given := a[name].([]any)
	return !given || slices.Contains(list, any(value))
}

// With adds fields.
func (o Object) With(more Object) Object {
	maps.Copy(o, more)
	return o
}

// execution is one run of a document.
type execution struct {
	document  *ast.QueryDocument
	variables map[string]any
	problems  []Problem
}

// Run answers a document's one operation from the fields of query or of mutation.
func Run(source string, variables map[string]any, query, mutation Object) (data any, problems []Problem) {
	document, err := parser.ParseQuery(&ast.Source{Input: source})
	if err != nil || len(document.Operations) != 1 {
		return nil, []Problem{{Message: fmt.Sprintf("Expected one operation: %v", err)}}
	}
	operation, root := document.Operations[0], query
	if operation.Operation == ast.Mutation {
		root = mutation
	}
	run := &execution{document: document, variables: variables}
	data = run.complete(root, operation.SelectionSet, nil)
	return data, run.problems
}

func (e *execution) complete(value any, selections ast.SelectionSet, path []any) any {
	switch value := value.(type) {
	case *Problem:
		e.problems = append(e.problems, Problem{Type: value.Type, Message: value.Message, Path: slices.Clone(path)})
		return nil
	case []Object:
		list := make([]any, len(value))
		for i, element := range value {
			list[i] = e.complete(element, selections, append(path, i))
		}
		return list
	case Object:
		if value == nil {
			return nil
		}
		out := Object{}
		e.selectInto(out, value, selections, path)
		return out
	}
	return value
}

func (e *execution) selectInto(out, source Object, selections ast.SelectionSet, path []any) {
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
func (o Object) is(kind string) bool {
	return o["__typename"] == kind || kind == "Actor" || kind == "StatusCheckRollupContext"
}

func (e *execution) resolve(source Object, field *ast.Field) any {
	value, known := source[field.Name]
	if !known && field.Name != "__typename" {
		return Problemf("", "The fake has no field '%s' on %v", field.Name, source["__typename"])
	}
	resolve, lazy := value.(Resolver)
	if !lazy {
		return value
	}
	args := Arguments{}
	for _, argument := range field.Arguments {
		var err error
		args[argument.Name], err = argument.Value.Value(e.variables)
		if err != nil {
			return Problemf("", "%v", err)
		}
	}
	return resolve(args)
}
