//go:build realtools

package linear

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/validator/rules"
)

// derivation turns the TypeScript types in Linear's SDK, which are generated from its schema, back into one.
type derivation struct {
	// bodies hold the members of each type and enum, one to a line.
	bodies  map[string]string
	enums   map[string]bool
	written map[string]bool
	sdl     strings.Builder
}

var (
	declaration = regexp.MustCompile(`(?m)^(type|declare enum) (\w+)(?: = (?:\w+ & )*| )\{\n((?:  .*\n)*)\}`)
	member      = regexp.MustCompile(`(?m)^  (\w+)(\??): (.+);$`)
	enumValue   = regexp.MustCompile(`(?m)^  \w+ = "(\w+)"`)
	wrapped     = regexp.MustCompile(`^(Maybe|InputMaybe|Array)<(.+)>$`)
	scalar      = regexp.MustCompile(`^Scalars\["(\w+)"\]`)
)

// typeOf names a type in GraphQL's way, and writes its definition if that is still to do.
func (d *derivation) typeOf(written, kind string) string {
	if match := wrapped.FindStringSubmatch(written); match != nil {
		if match[1] == "Array" {
			return "[" + d.typeOf(match[2], kind) + "]!"
		}
		return strings.TrimSuffix(d.typeOf(match[2], kind), "!")
	}
	name := strings.ReplaceAll(written, "$", "_")
	if match := scalar.FindStringSubmatch(written); match != nil {
		name = match[1]
	}
	if !d.written[name] {
		d.written[name] = true
		definition := d.define(name, kind)
		d.sdl.WriteString(definition + "\n")
	}
	return name + "!"
}

func (d *derivation) define(name, kind string) string {
	if d.enums[name] {
		var values []string
		for _, match := range enumValue.FindAllStringSubmatch(d.bodies[name], -1) {
			values = append(values, match[1])
		}
		return fmt.Sprintf("enum %s{%s}", name, strings.Join(values, " "))
	}
	if fields := d.fields(name, kind); fields != "" {
		return fmt.Sprintf("%s %s{%s}", kind, name, fields)
	}
	return "scalar " + name // or a union, into which no document looks
}

func (d *derivation) fields(owner, kind string) string {
	var fields []string
	for _, match := range member.FindAllStringSubmatch(d.bodies[owner], -1) {
		name, optional, written := match[1], match[2] != "", match[3]
		if name == "__typename" {
			continue
		}
		if args := d.fields(owner+strings.ToUpper(name[:1])+name[1:]+"Args", "input"); args != "" {
			name += "(" + args + ")"
		}
		fieldType := d.typeOf(written, kind)
		if optional {
			fieldType = strings.TrimSuffix(fieldType, "!")
		}
		fields = append(fields, name+":"+fieldType)
	}
	return strings.Join(fields, " ")
}

func publishedSchema(t *testing.T) *ast.Schema {
	d := &derivation{bodies: map[string]string{}, enums: map[string]bool{}, written: map[string]bool{"ID": true, "String": true, "Int": true, "Float": true, "Boolean": true}}
	files, _ := filepath.Glob(filepath.Join(os.Getenv("PABLO_TOOLS"), "npm/node_modules/@linear/sdk/dist/index-*.d.mts"))
	if len(files) != 1 {
		t.Fatalf("PABLO_TOOLS must name the folder of test tools, with @linear/sdk in it; found %v", files)
	}
	source, err := os.ReadFile(files[0])
	if err != nil {
		t.Fatal(err)
	}
	for _, match := range declaration.FindAllStringSubmatch(string(source), -1) {
		d.bodies[match[2]], d.enums[match[2]] = match[3], match[1] != "type"
	}
	d.typeOf("Query", "type")
	d.typeOf("Mutation", "type")
	schema, err := gqlparser.LoadSchema(&ast.Source{Input: d.sdl.String()})
	if err != nil {
		t.Fatal(err)
	}
	return schema
}

func TestRealSchemaAllowsEveryDocument(t *testing.T) {
	t.Parallel()
	schema := publishedSchema(t)
	for _, document := range documents {
		if _, problems := gqlparser.LoadQueryWithRules(schema, document, rules.NewDefaultRules()); problems != nil {
			t.Errorf("%v\n%s", problems, document)
		}
	}
	for _, wrong := range []string{"{viewer{login}}", "{issue{id}}", `{issues(filter:{id:{like:"a"}}){nodes{id}}}`, "query($id:ID!){issue(id:$id){id}}"} {
		if _, problems := gqlparser.LoadQueryWithRules(schema, wrong, rules.NewDefaultRules()); problems == nil {
			t.Errorf("the derived schema allows %s", wrong)
		}
	}
}
