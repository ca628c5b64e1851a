package board

import (
	"cmp"
	"slices"

	"pablo/core/task"
)

// Flagged reports whether the card has a flag of any of those kinds.
func (c Card) Flagged(kinds ...task.FlagKind) bool {
	return slices.ContainsFunc(c.Flags, func(flag task.Flag) bool { return slices.Contains(kinds, flag.Kind) })
}

// FlagTone is how a flag should look.
func FlagTone(flag task.Flag) Tone { return Card{}.flagRemark(flag).Tone }

func (c Card) flagRemark(flag task.Flag) Remark {
	switch flag.Kind {
	case task.FlagEffectFailed:
		return Remark{"action failed", Bad}
	case task.FlagRunFailed:
		return Remark{"run failed", Bad}
	case task.FlagConflict:
		return Remark{"conflicts", Bad}
	case task.FlagQAFailed:
		return Remark{"QA failed", Bad}
	case task.FlagQuestion:
		return Remark{"has a question", Warning}
	case task.FlagConsent:
		return Remark{"needs consent", Warning}
	case task.FlagHeld, task.FlagSession:
		return Remark{"held for you", Warning}
	case task.FlagWorkKept:
		return Remark{"work kept", Warning}
	case task.FlagWorkAside:
		return Remark{"work not landed", Warning}
	case task.FlagPullClosed:
		return Remark{"closed unmerged", Warning}
	case task.FlagCIStuck:
		return Remark{"CI stuck", Warning}
	case task.FlagNoReview:
		return Remark{"review overdue", Warning}
	case task.FlagLateFeedback:
		return Remark{"new feedback", Warning}
	case task.FlagNewCommits:
		return Remark{"new commits", Warning}
	case task.FlagUnanswered:
		return Remark{"needs an answer", Warning}
	case task.FlagMergeBlocked:
		return Remark{cmp.Or(blockerWords(c.blockerOf(flag)), "cannot merge"), Warning}
	case task.FlagEjected:
		return Remark{"out of the queue", Bad}
	case task.FlagUnknownState:
		return Remark{"unknown state", Warning}
	case task.FlagReadyToMerge:
		return Remark{"ready to merge", Good}
	}
	return Remark{string(flag.Kind), Warning}
}
