package config

import (
	"errors"
	"slices"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"

	"pablo/core/agent"
	"pablo/core/lifecycle"
	"pablo/core/task"
)

const newStateEmoji = "📌"

// row is a state that the configuration changes or adds.
type row struct {
	lifecycle.Row
	ownChecks bool
	// tables are where the state is written; later ones override earlier ones.
	tables []node
}

func (s *scope) openState(n node) (schema, error) {
	state := task.State(n.Name())
	r := s.row(state)
	if r == nil {
		builtIn, known := s.Rules.Table.Row(state)
		if !known {
			if err := lifecycle.ValidateName(n.Name()); err != nil {
				return nil, n.Errorf("%v%s", err, orMeant(n.Name(), s.Rules.Table.Destinations()))
			}
			builtIn.Emoji = newStateEmoji
		}
		r = &row{Row: builtIn}
		s.rows = append(s.rows, r)
	}
	r.tables = append(r.tables, n)
	return stateKeys(r), nil
}

func (s *scope) row(state task.State) *row {
	if i := slices.IndexFunc(s.rows, func(r *row) bool { return r.State == state }); i >= 0 {
		return s.rows[i]
	}
	return nil
}

func (s *scope) finishTable() error {
	for _, r := range s.rows {
		if r.ownChecks {
			r.ChecksOf = ""
		}
		s.Rules.Table = s.Rules.Table.With(r.Row)
	}
	if mistake, ok := errors.AsType[*lifecycle.RowError](s.Rules.Table.Validate(s.agentNames())); ok {
		return stateTableError(s.row(mistake.State).nodeOf(mistake), mistake.Err)
	}
	for _, r := range s.rows {
		if err := s.checkLaunches(r); err != nil {
			return err
		}
		if meant, found := s.misspeltBuiltIn(r); found {
			return r.tables[0].Errorf("nothing leads to this new state: did you mean %q? If not, give it an emoji of its own", meant)
		}
	}
	return nil
}

// checkLaunches refuses an on_enter agent that could never be launched.
func (s *scope) checkLaunches(r *row) error {
	for i, action := range r.OnEnter {
		if name := task.Agent(action.Arg); action.Verb == task.LaunchAgent {
			if err := agent.CheckStandsAlone(name, s.profiles[name].Profile); err != nil {
				return stateTableError(r.nodeOf(&lifecycle.RowError{State: r.State, Part: lifecycle.PartOnEnter, Index: i}), err)
			}
		}
	}
	return nil
}

// misspeltBuiltIn catches a table that was meant to change a built-in state, and would silently add a lane instead.
func (s *scope) misspeltBuiltIn(r *row) (meant task.State, found bool) {
	const typos = 2
	builtIn := lifecycle.BuiltIn()
	_, known := builtIn.Row(r.State)
	_, hasEmoji := r.written("emoji")
	leadsHere := func(from lifecycle.Row) bool {
		return from.Then == r.State || slices.ContainsFunc(from.Checks, func(c lifecycle.Check) bool { return c.Goto == r.State })
	}
	if known || hasEmoji || slices.ContainsFunc(s.Rules.Table, leadsHere) {
		return "", false
	}
	for _, other := range builtIn {
		if levenshtein.ComputeDistance(string(r.State), string(other.State)) <= typos {
			return other.State, true
		}
	}
	return "", false
}

func (r *row) written(name string) (node, bool) {
	for _, table := range slices.Backward(r.tables) {
		if n, ok := table.Child(name); ok {
			return n, true
		}
	}
	return r.tables[0], false
}

func (r *row) nodeOf(mistake *lifecycle.RowError) node {
	n, ok := r.written(string(mistake.Part))
	if items := n.Items(); ok && mistake.Index < len(items) {
		n = items[mistake.Index]
	}
	if destination, ok := n.Child("goto"); ok {
		return destination
	}
	return n
}

func check(n node) (lifecycle.Check, error) {
	const sample = `{ when = "approved", goto = "STATE" }`
	var c lifecycle.Check
	if !n.IsTable() {
		return c, n.Mismatch("a check such as " + sample)
	}
	if err := checkKeys(&c).apply(n); err != nil {
		return c, err
	}
	if c.When.Fact == "" || c.Goto == "" {
		return c, n.Errorf("a check needs both when and goto, as in %s", sample)
	}
	return c, nil
}

// spelled reads a word of the state table's vocabulary.
func spelled[Word any](parse func(string) (Word, error)) parser[Word] {
	return func(n node) (word Word, err error) {
		s, err := phrase(n)
		if err != nil {
			return word, err
		}
		word, err = parse(s)
		if err != nil {
			return word, stateTableError(n, err)
		}
		return word, nil
	}
}

func emoji(n node) (string, error) {
	const longestSequence = 10
	s, err := phrase(n)
	if err == nil && (utf8.RuneCountInString(s) > longestSequence || hasControl(s) || len(s) > 2 && s[0] == ':') {
		return "", n.Errorf(`%q is not one symbol: paste the emoji itself, as in "🚀"`, s)
	}
	return s, err
}
