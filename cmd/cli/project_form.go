package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"pablo/adapters/catalog"
	"pablo/adapters/setup/inspect"
	"pablo/core/setup"
	"pablo/core/task"
	"pablo/core/text"
)

// projectForm is the settings as a person types them, on the form or as flags.
type projectForm struct{ name, repo, base, tracker, keys, copy, setup, ignore string }

type formField struct {
	flag, question string
	// usage is the flag's help.
	usage string
	value *string
}

func (f *projectForm) fields() []formField {
	trackers := strings.Join(trackerNames(), ", ")
	return []formField{
		{"name", "Name", "call the project by this `name`, not its repository's", &f.name},
		{"repo", "Repository", "the `owner/name` that pull requests go to", &f.repo},
		{"base", "Branch that tasks start from", "the `branch` that tasks start from", &f.base},
		{"tracker", "Tracker (" + trackers + ")", "the issue tracker's `name`: " + trackers, &f.tracker},
		{"keys", "The tracker's project or team keys", "the tracker's project or team `keys`, such as SHOP", &f.keys},
		{"copy", "Ignored files to copy into each worktree", "`globs` of ignored files to copy into each worktree", &f.copy},
		{"setup", "Command to run in each new worktree", "a shell `command` to run in each new worktree", &f.setup},
		{"ignore-checks", "Checks that never finish", "the `names` of checks that never finish", &f.ignore},
	}
}

// takeFlags copies in what the command line has given, and returns the fields that it has left open.
func (f *projectForm) takeFlags(cmd *cobra.Command, given projectForm) (open []formField) {
	for i, field := range f.fields() {
		if cmd.Flags().Changed(field.flag) {
			*field.value = *given.fields()[i].value
		} else {
			open = append(open, field)
		}
	}
	return open
}

func trackerNames() []string {
	return append(list(adapters.Trackers, func(t catalog.Tracker) string { return string(t.Name) }), "none")
}

func newProjectForm(name task.Project, found inspect.Repository, p setup.Proposal) projectForm {
	join := func(items []string) string { return strings.Join(list(items, commaEscaper.Replace), ", ") }
	return projectForm{
		name: string(name), repo: found.Remotes.Upstream.Repo.String(), base: string(found.Default), tracker: string(p.Tracker),
		keys: join(p.Keys), copy: join(p.Copy), setup: p.Setup, ignore: join(p.IgnoreChecks),
	}
}

// A matrix job's name has commas in it.
var commaEscaper = strings.NewReplacer(",", `\,`)

func splitList(typed string) []string {
	var items []string
	for item := range strings.SplitSeq(strings.ReplaceAll(typed, `\,`, "\x00"), ",") {
		item = strings.TrimSpace(item)
		if item != "" {
			items = append(items, strings.ReplaceAll(item, "\x00", ","))
		}
	}
	return items
}

func (a *app) fill(ctx context.Context, fields []formField) error {
	if len(fields) > 0 {
		a.say("Enter keeps what is in brackets, - clears it, and commas separate a list.")
	}
	for _, field := range fields {
		hint := ""
		if *field.value != "" {
			hint = " [" + text.Line(*field.value) + "]"
		}
		switch answer, err := a.ask(ctx, field.question+hint+":"); {
		case err != nil:
			return err
		case answer == "-":
			*field.value = ""
		case answer != "":
			*field.value = answer
		}
	}
	return nil
}

// fillUntil asks again while submit refuses the answers, so that one slip does not cost them all.
// Leaving them all as they are gives up.
func (a *app) fillUntil(ctx context.Context, fields []formField, submit func() error) error {
	var refused []string
	for {
		if err := a.fill(ctx, fields); err != nil {
			return err
		}
		answers, err := list(fields, func(field formField) string { return *field.value }), submit()
		if exitStatus(err) != exitUsage || slices.Equal(answers, refused) {
			return err
		}
		refused = answers
		a.printError(err.Error())
	}
}
