package board

import (
	"slices"
	"strings"

	"pablo/core/english"
	"pablo/core/lifecycle"
	"pablo/core/task"
)

// MergeRemark heads the merge box. It has no text for a task with no open pull request.
func (c Card) MergeRemark() Remark {
	switch box := c.Merge; {
	case box == nil:
		return Remark{}
	case box.Ready() && box.Automatic == "":
		return Remark{"ready to merge", Good}
	case box.Ready():
		return Remark{box.Automatic, Good}
	case box.Automatic == "":
		return Remark{english.Count(len(box.Blockers), "blocker"), Quiet}
	default:
		return Remark{english.Count(len(box.Blockers), "blocker") + ", and " + box.Automatic, Quiet}
	}
}

// Blockers are the lines of the merge box. Those that only the user can resolve stand out.
func (c Card) Blockers() (lines []Remark) {
	if c.Merge == nil {
		return nil
	}
	for _, blocker := range c.Merge.Blockers {
		line := Remark{blocker.Text, Busy}
		if blocker.Yours || blocker.Kind == lifecycle.BlockedByConflict || blocker.Kind == lifecycle.BlockedByThreads {
			line.Tone = Bad
		}
		lines = append(lines, line)
	}
	return lines
}

func (c Card) blockedBy(kind lifecycle.BlockerKind) bool {
	return c.Merge != nil && slices.ContainsFunc(c.Merge.Blockers, func(blocker lifecycle.Blocker) bool { return blocker.Kind == kind })
}

// blockerOf is the one that a flag is about.
func (c Card) blockerOf(flag task.Flag) lifecycle.Blocker {
	if c.Merge != nil {
		for _, blocker := range c.Merge.Blockers {
			if strings.HasSuffix(flag.Text, blocker.Text) {
				return blocker
			}
		}
	}
	return lifecycle.Blocker{}
}

// blockerWords describes a blocker in a few words, for a row of the board.
func blockerWords(blocker lifecycle.Blocker) string {
	switch kind := blocker.Kind; {
	case kind == lifecycle.BlockedByCI && blocker.Yours:
		return "CI blocks it"
	case kind == lifecycle.BlockedByParent && blocker.Yours:
		return "base has merged"
	case kind == lifecycle.BlockedByForge && blocker.Yours:
		return "forge blocks it"
	}
	return map[lifecycle.BlockerKind]string{
		lifecycle.BlockedByDraft: "a draft", lifecycle.BlockedByConflict: "conflicts", lifecycle.BlockedByBehind: "behind its base",
		lifecycle.BlockedByCI: "waiting for CI", lifecycle.BlockedByReview: "needs approval", lifecycle.BlockedByThreads: "open threads",
		lifecycle.BlockedByQA: "with QA", lifecycle.BlockedByUnpushed: "not pushed", lifecycle.BlockedByParent: "after its parent",
		lifecycle.BlockedByHold: "on hold", lifecycle.BlockedByForge: "waiting for forge",
	}[blocker.Kind]
}
