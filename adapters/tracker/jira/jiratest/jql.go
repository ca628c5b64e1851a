package jiratest

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"pablo/adapters/tracker/trackertest"
	"pablo/core/task"
)

type predicate func(*trackertest.Issue) bool

// parseJQL knows groups of clauses joined by AND, joined in turn by OR, and refuses all else.
func parseJQL(state *trackertest.State, jql string) (predicate, error) {
	p := parser{state: state, rest: strings.TrimSuffix(jql, " ORDER BY updated DESC")}
	groups := [][]predicate{nil}
	for {
		p.take(`\(`)
		clause, err := p.clause()
		if err != nil {
			return nil, err
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], clause)
		p.take(`\)`)
		if p.take(` OR `) != nil {
			groups = append(groups, nil)
		} else if p.take(` AND `) == nil {
			break
		}
	}
	if p.rest != "" {
		return nil, fmt.Errorf("expecting either OR or AND but got %q", p.rest)
	}
	return func(issue *trackertest.Issue) bool {
		return slices.ContainsFunc(groups, func(group []predicate) bool {
			return !slices.ContainsFunc(group, func(holds predicate) bool { return !holds(issue) })
		})
	}, nil
}

type parser struct {
	state *trackertest.State
	rest  string
}

// take consumes a match at the start and returns it with its groups, or returns nil.
func (p *parser) take(pattern string) []string {
	match := regexp.MustCompile("^" + pattern).FindStringSubmatch(p.rest)
	if match != nil {
		p.rest = p.rest[len(match[0]):]
	}
	return match
}

func (p *parser) clause() (predicate, error) {
	const literal = `"((?:[^"\\]|\\.)*)"`
	if match := p.take(`key = ` + literal); match != nil {
		named := p.state.Find(match[1])
		if named == nil {
			return nil, fmt.Errorf("an issue with key '%s' does not exist for field 'key'", match[1])
		}
		return func(issue *trackertest.Issue) bool { return issue == named }, nil
	}
	if match := p.take(`updated <= (\d+)`); match != nil {
		latest, err := strconv.ParseInt(match[1], 10, 64)
		return func(issue *trackertest.Issue) bool { return issue.Updated.UnixMilli() <= latest }, err
	}
	if match := p.take(`status CHANGED (TO|FROM) ` + literal + ` AFTER (\d+)`); match != nil {
		return changed(match[1] == "TO", match[2], match[3])
	}
	if p.take(`assignee = currentUser\(\)`) != nil {
		return func(issue *trackertest.Issue) bool { return issue.Mine }, nil
	}
	if p.take(`statusCategory != Done`) != nil {
		return func(issue *trackertest.Issue) bool { return issue.Status != trackertest.Finished }, nil
	}
	return nil, fmt.Errorf("expecting a field name but got %q", p.rest)
}

func changed(to bool, value, after string) (predicate, error) {
	fits := func(status string) bool { return strings.EqualFold(status, value) || statusID(status) == value }
	if !slices.ContainsFunc(trackertest.Workflow(), fits) {
		return nil, fmt.Errorf("the value '%s' does not exist for the field 'status'", value)
	}
	earliest, err := strconv.ParseInt(after, 10, 64)
	return func(issue *trackertest.Issue) bool {
		left := trackertest.Fresh
		for _, entered := range issue.Of(task.StatusEntered) {
			if entered.At.UnixMilli() >= earliest && (to && fits(entered.Text) || !to && fits(left)) {
				return true
			}
			left = entered.Text
		}
		return false
	}, err
}
