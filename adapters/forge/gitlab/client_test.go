//go:build realtools

package gitlab_test

import (
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"pablo/adapters/forge/gitlab/gitlabtest"
	"pablo/core/expect"
)

// GitLab's makers describe its REST API in their Go client. Its source is read here, not built: each request
// must be one that it makes, and each field of a request or a reply one that it has, of the same kind.
func init() {
	audit = func(t *testing.T, exchanges []gitlabtest.Exchange) {
		for _, exchange := range exchanges {
			if exchange.Path == "graphql" || exchange.Status/100 != 2 {
				continue
			}
			if problem := makersClient(t).check(exchange); problem != "" {
				t.Errorf("%s %s: %s", exchange.Method, exchange.Path, problem)
			}
		}
	}
}

func TestRealClientRefusesWhatGitLabLacks(t *testing.T) {
	const merge = "projects/a%2Fb/merge_requests/1/merge"
	for want, exchange := range map[string]gitlabtest.Exchange{
		"":                     {Method: "PUT", Path: merge, Body: []byte(`{"sha":"abc"}`), Reply: []byte(`{"iid":1,"author":{"username":"dev"}}`)},
		"no such request":      {Method: "POST", Path: merge},
		"no field commit":      {Method: "PUT", Path: merge, Body: []byte(`{"commit":"abc"}`)},
		"no field login":       {Method: "PUT", Path: merge, Reply: []byte(`{"author":{"login":"dev"}}`)},
		"iid: 1 is no int64":   {Method: "PUT", Path: merge, Reply: []byte(`{"iid":"1"}`)},
		"no field recheck_now": {Method: "GET", Path: "projects/1/merge_requests", Query: map[string][]string{"recheck_now": nil}},
	} {
		if got := makersClient(t).check(exchange); !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("got the problem %q, want %q", got, want)
		}
	}
}

type endpoint struct {
	method, route  string
	options, reply ast.Expr
}

type client struct {
	types     map[string]ast.Expr
	routes    map[string]*regexp.Regexp
	endpoints []endpoint
}

var (
	readClient sync.Once
	theClient  = client{types: map[string]ast.Expr{}, routes: map[string]*regexp.Regexp{}}
)

func makersClient(t *testing.T) client {
	readClient.Do(func() {
		files, err := filepath.Glob(filepath.Join(realTool(t, "gitlab-client"), "*.go"))
		expect.OK(t, err)
		for _, name := range slices.DeleteFunc(files, func(name string) bool { return strings.HasSuffix(name, "_test.go") }) {
			source, err := os.ReadFile(name)
			expect.OK(t, err)
			file, err := parser.ParseFile(token.NewFileSet(), name, source, parser.SkipObjectResolution)
			expect.OK(t, err)
			ast.Inspect(file, theClient.learn)
		}
	})
	return theClient
}

func (c *client) learn(node ast.Node) bool {
	switch node := node.(type) {
	case *ast.TypeSpec:
		c.types[node.Name.Name] = node.Type
	case *ast.ValueSpec:
		for i, value := range node.Values {
			if pattern, is := strings.CutPrefix(types.ExprString(value), `route("`); is {
				c.routes[node.Names[i].Name] = regexp.MustCompile("^" + strings.NewReplacer("%s", "[^/]+", "%d", `\d+`, `")`, "$").Replace(pattern))
			}
		}
	case *ast.FuncDecl:
		c.learnEndpoint(node)
		return false
	}
	return true
}

// learnEndpoint reads a method that calls do[Reply](client, withMethod(…), withPath(route, …), withAPIOpts(opt)).
func (c *client) learnEndpoint(function *ast.FuncDecl) {
	found := endpoint{method: "GET"}
	for _, param := range function.Type.Params.List {
		if len(param.Names) > 0 && strings.HasPrefix(param.Names[0].Name, "opt") && param.Names[0].Name != "options" {
			found.options = param.Type
		}
	}
	ast.Inspect(function, func(node ast.Node) bool {
		if generic, is := node.(*ast.IndexExpr); is && types.ExprString(generic.X) == "do" {
			found.reply = generic.Index
		}
		if name, is := node.(*ast.Ident); is && strings.HasPrefix(name.Name, "route") {
			found.route = name.Name
		} else if is && strings.HasPrefix(name.Name, "Method") {
			found.method = strings.ToUpper(strings.TrimPrefix(name.Name, "Method"))
		}
		return true
	})
	c.endpoints = append(c.endpoints, found)
}

// check is empty if any of the client's methods for the route allows the exchange.
func (c client) check(exchange gitlabtest.Exchange) string {
	problem := "the client makes no such request"
	var body, reply any
	_, _ = json.Unmarshal(exchange.Body, &body), json.Unmarshal(exchange.Reply, &reply) // there may be none, or a log
	query := map[string]any{}
	for name := range exchange.Query {
		query[name] = nil
	}
	for _, e := range c.endpoints {
		if route := c.routes[e.route]; route != nil && e.method == exchange.Method && route.MatchString(exchange.Path) {
			if problem = c.misfit(body, e.options, "json") + c.misfit(query, e.options, "url") + c.misfit(reply, e.reply, "json"); problem == "" {
				break
			}
		}
	}
	return problem
}

func (c client) misfit(value any, want ast.Expr, tag string) (problem string) {
	object, isObject := value.(map[string]any)
	if value == nil || isObject && len(object) == 0 {
		return ""
	}
	switch want := want.(type) {
	case nil:
		return fmt.Sprintf("%v is not expected; ", value)
	case *ast.StarExpr:
		return c.misfit(value, want.X, tag)
	case *ast.ArrayType:
		if list, is := value.([]any); is {
			return strings.Join(each(list, func(item any) string { return c.misfit(item, want.Elt, tag) }), "")
		}
	case *ast.StructType:
		for name, inner := range object {
			if field := c.field(want, name, tag); field == nil {
				problem += "no field " + name + "; "
			} else if wrong := c.misfit(inner, field, tag); wrong != "" {
				problem += name + ": " + wrong
			}
		}
		if isObject {
			return problem
		}
	}
	name := types.ExprString(want)
	// The client writes a list of labels as one text.
	kinds := map[string]string{"string": "string", "time.Time": "string", "LabelOptions": "string", "bool": "bool", "int": "float64", "int64": "float64"}
	if kinds[name] == "" && c.types[name] != nil {
		return c.misfit(value, c.types[name], tag)
	}
	if kinds[name] != fmt.Sprintf("%T", value) {
		return fmt.Sprintf("%v is no %s; ", value, name)
	}
	return ""
}

func (c client) field(in *ast.StructType, name, tag string) ast.Expr {
	for _, field := range in.Fields.List {
		if embedded, is := c.types[types.ExprString(field.Type)].(*ast.StructType); is && field.Names == nil && c.field(embedded, name, tag) != nil {
			return c.field(embedded, name, tag)
		}
		if field.Tag != nil && strings.Split(reflect.StructTag(strings.Trim(field.Tag.Value, "`")).Get(tag), ",")[0] == name {
			return field.Type
		}
	}
	return nil
}
