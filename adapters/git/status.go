package git

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"pablo/core/git"
	"pablo/core/task"
)

// inspection is a worktree's status, with what it hides told apart.
type inspection struct {
	git.Status
	checkout
	submodules, unwatched []entry
	// inSubmodules is the part of Hidden that no commit of this repository can hold.
	inSubmodules []string
}

// Status looks at a worktree without taking git's locks, whatever the user's configuration hides.
func (c *Client) Status(ctx context.Context, worktree string) (git.Status, error) {
	found, err := c.inspect(ctx, worktree)
	return found.Status, err
}

func (c *Client) inspect(ctx context.Context, dir string) (inspection, error) {
	worktree, err := c.openCheckout(ctx, dir)
	if err != nil {
		return inspection{}, err
	}
	found, err := c.inspectFiles(ctx, worktree)
	if err != nil {
		return inspection{}, err
	}
	unpushed, err := c.unpushedInSubmodules(ctx, worktree)
	if err != nil {
		return inspection{}, err
	}
	found.Hidden = append(found.Hidden, unpushed...)
	found.inSubmodules = append(found.inSubmodules, unpushed...)
	return found, nil
}

func (c *Client) inspectFiles(ctx context.Context, worktree checkout) (inspection, error) {
	found := inspection{checkout: worktree}
	var err error
	found.Status, err = c.visibleStatus(ctx, worktree)
	if err != nil {
		return found, err
	}
	found.submodules, found.unwatched, err = c.unusualEntries(ctx, worktree.top)
	if err != nil {
		return found, err
	}
	edited, err := c.editedAmong(ctx, worktree, found.unwatched)
	if err != nil {
		return found, err
	}
	for _, path := range edited {
		found.Hidden = append(found.Hidden, path+" is edited but marked assume-unchanged or skip-worktree")
	}
	for _, submodule := range found.submodules {
		work, err := c.workInSubmodule(ctx, filepath.Join(worktree.top, submodule.path))
		if err != nil {
			return found, err
		}
		for _, what := range work {
			found.inSubmodules = append(found.inSubmodules, "submodule "+submodule.path+": "+what)
		}
	}
	found.Hidden = append(found.Hidden, found.inSubmodules...)
	return found, nil
}

// visibleStatus is all of a Status but Hidden.
func (c *Client) visibleStatus(ctx context.Context, worktree checkout) (git.Status, error) {
	out, err := c.run(ctx, call{dir: worktree.top, config: noStatusCaches, args: []string{
		"status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind",
		"--untracked-files=all", "--ignore-submodules=dirty", "--find-renames",
	}})
	if err != nil {
		return git.Status{}, err
	}
	status := parseStatus(records(out))
	status.Operation = c.operation(ctx, worktree)
	return status, nil
}

func parseStatus(records []string) git.Status {
	var status git.Status
	position := map[string]int{}
	add := func(record string, fieldsBeforePath int, kind git.ChangeKind, letters string) {
		fields := strings.SplitN(record, " ", fieldsBeforePath+1)
		path := fields[len(fields)-1]
		if i, twice := position[path]; twice { // dropped from the index, and still on disk
			status.Changes[i] = git.Change{Path: path, Kind: git.New}
			return
		}
		position[path] = len(status.Changes)
		staged := letters[0] != '.'
		status.Changes = append(status.Changes, git.Change{Path: path, Kind: kind, Staged: staged, EditedSince: staged && letters[1] != '.'})
	}
	for i := 0; i < len(records); i++ {
		record := records[i]
		kind, rest, _ := strings.Cut(record, " ")
		field, value, _ := strings.Cut(rest, " ")
		switch {
		case kind == "#" && field == "branch.oid" && value != "(initial)":
			status.Head = task.SHA(value)
		case kind == "#" && field == "branch.head" && value != "(detached)":
			status.Branch = task.Branch(value)
		case kind == "1":
			add(record, 8, changeKind(field), field)
		case kind == "2":
			add(record, 9, changeKind(field), field)
			if i++; i < len(records) {
				status.Changes[len(status.Changes)-1].From = records[i]
			}
		case kind == "u":
			add(record, 10, git.Conflicted, "..")
		case kind == "?":
			add(record, 1, git.New, "..")
		}
	}
	return status
}

func changeKind(letters string) git.ChangeKind {
	switch {
	case strings.Contains(letters, "D"):
		return git.Deleted
	case strings.ContainsAny(letters, "AC"):
		return git.New
	case strings.Contains(letters, "R"):
		return git.Renamed
	}
	return git.Modified
}

// operationMarks are tried in order: a rebase that has stopped also looks like a merge or a cherry-pick.
var operationMarks = []struct{ file, operation string }{
	{"rebase-apply/applying", "am"},
	{"rebase-apply", "rebase"},
	{"rebase-merge", "rebase"},
	{"MERGE_HEAD", "merge"},
	{"CHERRY_PICK_HEAD", "cherry-pick"},
	{"REVERT_HEAD", "revert"},
	{"BISECT_LOG", "bisect"},
}

func (c *Client) operation(ctx context.Context, w checkout) string {
	// Reftable holds two of the marks as refs. Each comes with a message, which is a file.
	ask := exists(filepath.Join(w.gitDir, "MERGE_MSG")) && exists(filepath.Join(w.gitDir, "reftable"))
	isRef := func(name string) bool {
		_, err := c.inGitDir(ctx, w.gitDir, "rev-parse", "--quiet", "--verify", name)
		return !answeredNo(err)
	}
	for _, mark := range operationMarks {
		if exists(filepath.Join(w.gitDir, mark.file)) || ask && strings.HasSuffix(mark.file, "_HEAD") && isRef(mark.file) {
			return mark.operation
		}
	}
	// Between the commits of a series, only the list of those to come is left.
	switch next, _, _ := strings.Cut(w.note("sequencer/todo"), " "); next {
	case "":
		return ""
	case "revert":
		return "revert"
	}
	return "cherry-pick"
}

// editedAmong compares files with the index by content.
func (c *Client) editedAmong(ctx context.Context, worktree checkout, entries []entry) ([]string, error) {
	if len(entries) == 0 {
		return nil, nil
	}
	index, err := c.emptyIndex(worktree)
	if err != nil {
		return nil, err
	}
	defer index.remove()
	if err := index.watch(ctx, entries); err != nil {
		return nil, err
	}
	out, err := index.run(ctx, call{args: []string{"ls-files", "-z", "--modified"}})
	return records(out), err
}

// unsaved describes all that removing the worktree would lose.
func (found inspection) unsaved() []string {
	var work []string
	if found.Operation != "" {
		work = append(work, found.Operation+" in progress")
	}
	if changed := pathsOf(found.Changes, func(git.Change) bool { return true }); changed != nil {
		work = append(work, "uncommitted changes to "+some(changed))
	}
	return slices.Concat(work, found.Hidden)
}

func pathsOf(changes []git.Change, wanted func(git.Change) bool) []string {
	var paths []string
	for _, change := range changes {
		if wanted(change) {
			paths = append(paths, change.Path)
		}
	}
	return paths
}

func isConflict(change git.Change) bool { return change.Kind == git.Conflicted }

// isRepository spots an untracked repository: the only folder that git lists in place of its files.
func isRepository(change git.Change) bool { return strings.HasSuffix(change.Path, "/") }
