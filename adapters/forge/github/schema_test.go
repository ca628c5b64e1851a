//go:build realtools

package github

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"
	"github.com/vektah/gqlparser/v2/validator"
	"github.com/vektah/gqlparser/v2/validator/rules"
)

func TestRealSchemaAllowsEveryDocument(t *testing.T) {
	t.Parallel()
	validate(t, "npm", "")
}

// No package has an Enterprise Server's schema. This is github.com's from December 2023, before oldestServer came out.
func TestRealOldSchemaLacksOnlyWhatHasAFallback(t *testing.T) {
	t.Parallel()
	const alsoThere = "extend type PullRequest{mergeStateStatus:String! isInMergeQueue:Boolean! isMergeQueueEnabled:Boolean!}"
	validate(t, "old-schema", alsoThere, opHasDrafts)
}

func validate(t *testing.T, folder, added string, lacking ...operation) {
	source, err := os.ReadFile(filepath.Join(os.Getenv("PABLO_TOOLS"), folder, "node_modules/@octokit/graphql-schema/schema.graphql"))
	if err != nil {
		t.Fatalf("PABLO_TOOLS must name the folder of test tools: %v", err)
	}
	parsed, err := parser.ParseSchemas(validator.Prelude, &ast.Source{Input: string(source) + added})
	if err != nil {
		t.Fatal(err)
	}
	// The published schema defines a few fields twice.
	for _, definition := range parsed.Definitions {
		slices.SortFunc(definition.Fields, func(a, b *ast.FieldDefinition) int { return strings.Compare(a.Name, b.Name) })
		definition.Fields = slices.CompactFunc(definition.Fields, func(a, b *ast.FieldDefinition) bool { return a.Name == b.Name })
	}
	schema, err := validator.ValidateSchemaDocument(parsed)
	if err != nil {
		t.Fatal(err)
	}
	optional := newerFields()
	for name, owner := range map[string]string{"rules": "Ref", "allowedMergeMethods": "PullRequestParameters", "parent": "Issue"} {
		if schema.Types[owner].Fields.ForName(name) == nil {
			optional.Learn("", "Field '"+name+"' doesn't exist on type '"+owner+"'")
		}
	}
	for op := range documents {
		twice := compose([]question{{op: operation(op)}, {op: operation(op)}})
		_, problems := gqlparser.LoadQueryWithRules(schema, optional.Fit("", twice.Query), rules.NewDefaultRules())
		if lacks := slices.Contains(lacking, operation(op)); lacks != (problems != nil) {
			t.Errorf("it should be refused: %t; got %v\n%s", lacks, problems, twice.Query)
		}
	}
}
