package lifecycle_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"pablo/core/lifecycle"
)

func TestTheManualHasTheTableAndItsVocabulary(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../../docs/lifecycle.md")
	if err != nil {
		t.Fatal(err)
	}
	var table strings.Builder
	table.WriteString("|---|---|---|---|\n")
	for _, row := range lifecycle.BuiltIn() {
		var effects, checks []string
		for _, action := range row.OnEnter {
			effects = append(effects, fmt.Sprintf("`%s`", action))
		}
		if row.Then != "" {
			effects = append(effects, fmt.Sprintf("then on to %s", row.Then))
		}
		for _, check := range row.Checks {
			checks = append(checks, fmt.Sprintf("`%s` → %s", check.When, check.Goto))
		}
		if row.ChecksOf != "" {
			checks = append(checks, fmt.Sprintf("as in %s", row.ChecksOf))
		}
		turn := map[bool]string{true: "yes", false: "no"}[row.YourTurn]
		line := fmt.Sprintf("| %s %s | %s | %s | %s |", row.Emoji, row.State, turn, strings.Join(effects, ", "), strings.Join(checks, ", "))
		table.WriteString(strings.Join(strings.Fields(line), " ") + "\n")
	}
	wanted := []string{table.String() + "\n"}
	for _, word := range lifecycle.Conditions() {
		wanted = append(wanted, "\n| `"+string(word.Name))
	}
	for _, word := range lifecycle.Effects() {
		wanted = append(wanted, "\n| `"+string(word.Name))
	}
	for _, want := range wanted {
		if !strings.Contains(string(page), want) {
			t.Errorf("docs/lifecycle.md lacks:\n%s", want)
		}
	}
}
