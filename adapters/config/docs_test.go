package config

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pablo/core/expect"
	"pablo/core/lifecycle"
	"pablo/core/task"
)

func readFromRoot(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile("../../" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func TestTheManualListsExactlyTheKeys(t *testing.T) {
	t.Parallel()
	manual := readFromRoot(t, "docs/configuration.md")
	var documented []string
	var withDefaults strings.Builder
	for _, row := range regexp.MustCompile("(?m)^\\| `([^`]+)` \\|(?: `([^`]+)` \\|)?").FindAllStringSubmatch(manual, -1) {
		documented = append(documented, row[1])
		if row[2] != "" && !strings.Contains(row[1], anyName) {
			withDefaults.WriteString(row[1] + " = " + row[2] + "\n")
		}
	}

	all := everyKey()
	repeats := func(name, within, original string) bool {
		rest, ok := strings.CutPrefix(name, within)
		return ok && slices.Contains(all, original+rest)
	}
	distinct := slices.DeleteFunc(slices.Clone(all), func(name string) bool {
		return repeats(name, "projects.NAME.", "") || repeats(name, "agents.NAME.", "agents.") || repeats(name, "rosters.NAME.NAME.", "agents.NAME.")
	})
	slices.Sort(documented)
	slices.Sort(distinct)
	expect.Equal(t, documented, distinct)

	f := setUp(t, withDefaults.String())
	want := defaults(f.paths).settings
	want.Defaults.Rules.QA.Configured = true
	expect.Equal(t, f.settings(), want)
}

func TestTheManualListsTheVocabulary(t *testing.T) {
	t.Parallel()
	argument := map[bool]string{true: anyName}
	var conditions, effects []string
	for _, word := range lifecycle.Conditions() {
		conditions = append(conditions, lifecycle.Condition{Fact: word.Name, Arg: argument[word.Named]}.String())
	}
	for _, word := range lifecycle.Effects() {
		effects = append(effects, task.Action{Verb: word.Name, Arg: argument[word.Named]}.String())
	}
	for _, word := range append(conditions, effects...) {
		expect.Contains(t, readFromRoot(t, "docs/lifecycle.md"), "\n| `"+word+"` |")
	}
}

func TestTheExampleIsTheDefaultsAndItsExamplesLoad(t *testing.T) {
	t.Parallel()
	example := readFromRoot(t, "pablo.toml.example")
	f := setUp(t, example)
	expect.Equal(t, f.settings(), defaults(f.paths).settings)

	f.write("pablo.toml", regexp.MustCompile(`(?m)^#(\S|  )`).ReplaceAllString(example, "$1"))
	f.write("prompts/release-notes.md", "Summarise the change.")
	for project, afterApproval := range map[task.Project]task.State{"web": task.NeedsTesting, "api": "staging"} {
		expect.Equal(t, f.project(project).Rules.Table.ChecksIn(task.WaitingReview)[2].Goto, afterApproval)
	}
}
