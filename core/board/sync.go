package board

import (
	"fmt"

	"pablo/core/english"
	"pablo/core/task"
)

// SyncRemark is what a sync found or did, in a few words.
func SyncRemark(report task.SyncReport) Remark {
	switch {
	case report.Action == task.SyncRebased && report.Pushed:
		return Remark{fmt.Sprintf("rebased onto %s and pushed", report.Base), Good}
	case report.Action == task.SyncRebased:
		return Remark{fmt.Sprintf("rebased onto %s", report.Base), Good}
	case report.Standing == task.UpToDate:
		return Remark{fmt.Sprintf("up to date with %s", report.Base), Good}
	case report.Standing == task.InConflict:
		return Remark{fmt.Sprintf("conflicting with %s in %s", report.Base, english.Some(report.Files)), Bad}
	case report.Standing == task.Behind && report.Behind == 0:
		return Remark{fmt.Sprintf("behind %s, which was rewritten", report.Base), Warning}
	case report.Standing == task.Behind:
		return Remark{fmt.Sprintf("%s behind %s", english.Count(report.Behind, "commit"), report.Base), Warning}
	case report.Action == task.SyncFailed:
		return Remark{"not compared", Bad}
	default:
		return Remark{"not compared", Quiet}
	}
}

// SyncReason is the detail that follows SyncRemark, if there is any.
func SyncReason(report task.SyncReport) string {
	switch report.Action {
	case task.SyncSkipped, task.SyncFailed:
		return fmt.Sprintf("%s: %s", report.Action, report.Why)
	case task.SyncForwarded:
		return "fast-forwarded to its remote"
	case task.SyncResolving:
		return fmt.Sprintf("given to %s as run %d", task.Resolver, report.Run)
	default:
		return report.Why
	}
}

// Syncable reports whether applying the sync that made the report could do anything.
func Syncable(report task.SyncReport) bool {
	lagging := report.Local != "" && report.Local != report.Tip
	return report.Action == "" && report.Why == "" && (report.Standing != task.UpToDate || lagging)
}
