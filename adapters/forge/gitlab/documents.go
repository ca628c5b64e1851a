package gitlab

import "pablo/adapters/forge/forgekit"

// The fields that pablo asks GraphQL for. All are in GitLab's Community Edition from oldestServer on, but for optionalFields.
const (
	more         = `pageInfo{hasNextPage endCursor}`
	authorFields = `author{username bot}`

	summaryFields = `id iid webUrl title state draft createdAt updatedAt sourceBranch sourceProjectId targetProjectId sourceProject{fullPath} ` + authorFields
	// A note moves updatedAt at most once a minute. Approvals, drafts and requests for review all leave one.
	lastNotes = `last:notes(last:3){nodes{id}}`
	// Pipelines, mergeability and resolving do not move updatedAt at all.
	probeFields = `id iid state updatedAt diffHeadSha detailedMergeStatus mergeStatusEnum autoMergeEnabled resolvedDiscussionsCount ` + lastNotes +
		` ci:headPipeline{id status updatedAt ended:jobs(first:1,retried:false,statuses:[SUCCESS,FAILED]){count}` +
		` downstream{nodes{status updatedAt downstream{nodes{status}}}}}`

	reviewerFields = `reviewers{nodes{username mergeRequestInteraction{reviewState}}}`
	noteFields     = `id body system createdAt ` + authorFields
	discussionPage = `page:discussions(first:100,after:$after){` + more + ` nodes{id resolvable resolved truncatedDiffLines{text} notes(first:100){pageInfo{hasNextPage}` +
		` nodes{` + noteFields + ` position{filePath newLine oldLine diffRefs{baseSha headSha}}}}}}`
	pipelineFields = `id iid status project{fullPath webUrl} page:jobs(first:$jobs,after:$after,retried:false){` + more +
		` nodes{id name status allowFailure startedAt finishedAt failureMessage stage{name} detailedStatus{detailsPath} downstreamPipeline{iid project{fullPath}}}}`
	labelFields = `labels(first:100){nodes{title}}`
	// "approved" is left out: it is true when no rule asks for an approval, though nobody has given one.
	factFields = probeFields + ` ` + summaryFields + ` description targetBranch targetBranchExists commitCount mergedAt closedAt autoMergeStrategy hasCi` +
		` approvalsRequired approvalsLeft changeRequesters{nodes{username bot}} approvedBy{nodes{username bot}} ` + reviewerFields + ` ` + labelFields + ` ` + discussionPage + ` headPipeline{` + pipelineFields + `}`
	settingFields = `onlyAllowMergeIfPipelineSucceeds onlyAllowMergeIfAllDiscussionsAreResolved repository{rootRef} userPermissions{readCommitStatus}`

	issueFields = `id iid webUrl title state updatedAt ` + labelFields
	notePage    = `page:notes(first:100,after:$after){` + more + ` nodes{` + noteFields + `}}`

	onMergeRequest = `projectPath:$path,iid:$iid`
)

// optionalFields need a later version or a licence.
func optionalFields() *forgekit.OptionalFields {
	return &forgekit.OptionalFields{Names: []string{
		"resolvedDiscussionsCount", "truncatedDiffLines", "closedAt", "approvalsRequired", "approvalsLeft", "changeRequesters",
	}}
}

// The complexity of each, as GitLab counts: a field costs 1, or 2 if it needs git, and a few cost 5.
const (
	summaryCost  = 16
	probeCost    = 28
	reviewerCost = 9
	factCost     = 164
	issueCost    = 18
	projectCost  = 2
)

// listCost is that of a page of n with fields of some cost. Each of the n adds a hundredth.
func listCost(fields, n int) int {
	const own = 5 // nodes, pageInfo and the list
	return projectCost + (fields+own)*(100+n)/100
}

// lookUpCost is that of n by their iids, of which each adds a twentieth.
func lookUpCost(fields, n int) int {
	const own = 2
	return projectCost + (fields+own)*(20+n)/20
}

// typeOf is the type of a variable, which its name settles.
func typeOf(name string) string {
	switch name {
	case "path":
		return "ID!"
	case "pipeline":
		return "ID"
	case "after":
		return "String"
	case "first", "jobs":
		return "Int"
	case "draft":
		return "Boolean!"
	case "iids", "branches", "names":
		return "[String!]!"
	case "run":
		return "CiPipelineID!"
	case "reviewer":
		return "UserID!"
	case "workItem":
		return "WorkItemID!"
	}
	return "String!"
}
