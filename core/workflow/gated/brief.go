package gated

import (
	"context"
	"slices"
	"strings"

	"pablo/core/english"
	"pablo/core/task"
	"pablo/core/text"
	"pablo/core/workflow"
	"pablo/core/workflow/brief"
	"pablo/core/workflow/scope"
)

const (
	recentCommits = 200
	longestOwners = 256 << 10
	longestBrief  = 16 << 10
)

// brief is the phase that works out what a builder should know of some files. With none, it goes
// by those that the request names and those that the branch has touched.
func (f *flow) brief(ctx context.Context, name string, files []string) (string, error) {
	return codePhase(ctx, f, name, func(p *task.Phase) (_, summary string, err error) {
		if f.gates == nil {
			if err := f.observeGates(ctx, p); err != nil {
				return "", "", err
			}
		}
		facts := brief.Facts{Files: files, Gates: f.gates}
		facts.Tree, err = f.list(ctx, f.files)
		if err != nil {
			return "", "", err
		}
		if len(files) == 0 {
			touched, _ := f.touched(ctx) // a base that cannot be found only makes the brief shorter
			facts.Files = append(mentioned(f.request(), facts.Tree, touched), touched...)
		}
		facts.Lessons, err = f.host.Lessons()
		if err != nil {
			return "", "", err
		}
		if f.settings.Brief != "" {
			facts.Extra, err = f.script(ctx, briefScript(f.settings.Brief, facts.Files))
			if err != nil {
				facts.Extra += "\nThe brief command failed: " + f.Brief(err)
			}
			if err := f.Git.Restore(ctx, f.work.Path, f.files); err != nil {
				return "", "", err
			}
		}
		written, err := writeBrief(ctx, f.trees, f.work.Path, f.work.Head, facts)
		return written, "looked into " + english.Count(len(facts.Files), "file"), err
	})
}

// mentioned lists the files of a sorted tree that a text names, apart from some.
func mentioned(request string, tree, apartFrom []string) (files []string) {
	for word := range strings.FieldsSeq(request) {
		path := pathIn(word)
		if _, found := slices.BinarySearch(tree, path); found && !slices.Contains(files, path) && !slices.Contains(apartFrom, path) {
			files = append(files, path)
		}
	}
	return files
}

// pathIn reads a word of a sentence as a path, without the quotes and punctuation around it.
func pathIn(word string) string {
	const around = "`\"'(),:;"
	path, _ := scope.CleanPath(strings.TrimRight(strings.TrimLeft(word, around), around+".!?"))
	return path
}

// briefScript gives the project's brief command the files, one a line, in PABLO_FILES.
func briefScript(command string, files []string) string {
	const most = 200 // the script is one argument, whose size is limited
	list := strings.Join(files[:min(len(files), most)], "\n")
	return "export PABLO_FILES='" + strings.ReplaceAll(list, "'", `'\''`) + "'\n" + command
}

// writeBrief adds the owners and the history at a commit to the facts, and lays them out.
func writeBrief(ctx context.Context, trees Trees, dir string, head task.SHA, facts brief.Facts) (_ string, err error) {
	if len(facts.Files) > 0 {
		facts.History, err = trees.RecentCommits(ctx, dir, head, recentCommits)
		if err != nil {
			return "", err
		}
		owners := brief.OwnersFiles()
		if i := slices.IndexFunc(owners, func(path string) bool { return slices.Contains(facts.Tree, path) }); i >= 0 {
			facts.Owners, _ = trees.ReadBlob(ctx, dir, workflow.Tree(head), owners[i], longestOwners) // it may not be committed yet
		}
	}
	return text.Cut(text.Clean(brief.Write(facts)), longestBrief), nil
}
