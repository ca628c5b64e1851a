package lifecycle

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"pablo/core/task"
)

// UnknownNameError is a name outside a closed list.
type UnknownNameError struct {
	// Kind is what the name should have been, such as "state".
	Kind, Name string
	Known      []string
}

func (e *UnknownNameError) Error() string { return fmt.Sprintf("unknown %s %q", e.Kind, e.Name) }

// RowPart names a part of a row, as the configuration spells it.
type RowPart string

// The parts of a row that can be at fault.
const (
	PartName    RowPart = ""
	PartOnEnter RowPart = "on_enter"
	PartChecks  RowPart = "checks"
	PartThen    RowPart = "then"
)

// RowError is a mistake in the table.
type RowError struct {
	State task.State
	Part  RowPart
	// Index is the entry at fault in a part that is a list.
	Index int
	Err   error
}

func (e *RowError) Error() string { return fmt.Sprintf("state %s: %v", e.State, e.Err) }

func (e *RowError) Unwrap() error { return e.Err }

// ParseCondition reads a check's `when`.
func ParseCondition(spelled string) (Condition, error) {
	fact, arg, err := parseWord("condition", spelled, Conditions())
	return Condition{Fact: fact, Arg: arg}, err
}

// ParseAction reads an entry of `on_enter`.
func ParseAction(spelled string) (task.Action, error) {
	verb, arg, err := parseWord("effect", spelled, Effects())
	return task.Action{Verb: verb, Arg: arg}, err
}

func parseWord[Name ~string](kind, spelled string, vocabulary []Word[Name]) (name Name, arg string, err error) {
	head, arg, hasArg := strings.Cut(spelled, ":")
	head, arg = strings.TrimSpace(head), strings.TrimSpace(arg)
	var known []string
	for _, word := range vocabulary {
		switch {
		case string(word.Name) != head:
			known = append(known, string(word.Name))
		case word.Named && arg == "":
			return "", "", fmt.Errorf("the %s %s needs a name: write \"%s:NAME\"", kind, head, head)
		case !word.Named && hasArg:
			return "", "", fmt.Errorf("the %s %s takes no name: write %q", kind, head, head)
		default:
			return word.Name, arg, nil
		}
	}
	return "", "", &UnknownNameError{Kind: kind, Name: head, Known: known}
}

const longestName = 40

// ValidateName holds the name of a state or an agent to what fits a lane and can be typed as a command's argument.
func ValidateName(name string) error {
	const letters = "abcdefghijklmnopqrstuvwxyz"
	if name == "" || len(name) > longestName || !strings.Contains(letters, name[:1]) || strings.Trim(name, letters+"0123456789-_") != "" {
		return fmt.Errorf("%q cannot be a name: use up to %d lower-case letters, digits, - and _, beginning with a letter", name, longestName)
	}
	return nil
}

// Validate returns the table's first mistake as a *RowError. agents are those that a row may launch.
func (t Table) Validate(agents []task.Agent) error {
	for _, row := range t {
		if err := t.validateRow(row, agents); err != nil {
			return err
		}
	}
	return t.validateChains()
}

func (t Table) validateRow(row Row, agents []task.Agent) error {
	blame := func(part RowPart, index int, err error) error {
		return &RowError{State: row.State, Part: part, Index: index, Err: err}
	}
	if err := ValidateName(string(row.State)); err != nil {
		return blame(PartName, 0, err)
	}
	if row.State == task.Waiting && len(row.OnEnter) > 0 {
		return blame(PartOnEnter, 0, errors.New("waiting can have no effects: parking a task only sets it aside"))
	}
	for i, action := range row.OnEnter {
		if action.Verb == task.LaunchAgent && !slices.Contains(agents, task.Agent(action.Arg)) {
			return blame(PartOnEnter, i, unknownName("agent", task.Agent(action.Arg), agents))
		}
		if slices.Contains(row.OnEnter[:i], action) {
			return blame(PartOnEnter, i, fmt.Errorf("%q is listed twice: remove one", action))
		}
	}
	for i, check := range row.Checks {
		if err := t.validateMove(row.State, check.Goto); err != nil {
			return blame(PartChecks, i, err)
		}
		if check.Goto == row.State {
			return blame(PartChecks, i, fmt.Errorf("a task in %s is there already: name another state", row.State))
		}
	}
	if row.Then != "" {
		if err := t.validateMove(row.State, row.Then); err != nil {
			return blame(PartThen, 0, err)
		}
	}
	return nil
}

// validateMove refuses what pablo may never do by itself.
func (t Table) validateMove(from, to task.State) error {
	switch {
	case from == task.Waiting:
		return errors.New("nothing leads out of waiting but `pablo resume`: remove this")
	case from == task.Closed:
		return errors.New("nothing leads out of closed: remove this")
	case to == task.Draft:
		return errors.New("only `pablo draft` leads to draft: name another state, and give it the effect mark-draft")
	case to == task.Waiting:
		return errors.New("only `pablo park` leads to waiting: name another state")
	case to == task.Closed:
		return errors.New("only a merge or `pablo close` leads to closed: name another state")
	case t.index(to) < 0:
		open := slices.DeleteFunc(t.Destinations(), func(s task.State) bool { return s == task.Draft || s == task.Waiting })
		return unknownName("state", to, open)
	}
	return nil
}

// validateChains blames an endless chain on a row whose `then` is not the built-in one, which a team can find in its file.
func (t Table) validateChains() error {
	builtIn := BuiltIn()
	for _, start := range t {
		if original, _ := builtIn.Row(start.State); start.Then == original.Then {
			continue
		}
		chain := []string{string(start.State)}
		for row := start; row.Then != "" && len(chain) <= len(t); row, _ = t.Row(row.Then) {
			chain = append(chain, string(row.Then))
			if row.Then == start.State {
				err := fmt.Errorf("this never ends: %s; remove one `then`", strings.Join(chain, " → "))
				return &RowError{State: start.State, Part: PartThen, Err: err}
			}
		}
	}
	return nil
}

func unknownName[Name ~string](kind string, name Name, known []Name) error {
	err := &UnknownNameError{Kind: kind, Name: string(name)}
	for _, each := range known {
		err.Known = append(err.Known, string(each))
	}
	return err
}
