package github

import (
	"fmt"
	"strings"

	"pablo/adapters/forge/forgekit"
)

// operation names a row of documents. Nothing else can be sent, so testing the table tests it all.
type operation int

const (
	opViewer operation = iota
	opRepo
	opHasDrafts
	opProbe
	opProbeAndHead
	opThreadStates
	opCandidates
	opPull
	opHead
	opChecks
	opSuites
	opAnnotations
	opAccess
	opReviews
	opReviewRequests
	opBranchChecks
	opBranchUse
	opMine
	opRepoName
	opRequested
	opRequestHistory
	opThreads
	opThreadComments
	opPullComments
	opLastChecks
	opLastComments
	opLastReviews
	opLastThreads
	opReviewStates
	opThreadOutlines
	opThreadsByID
	opCreate
	opMarkReady
	opMarkDraft
	opDescribe
	opRetarget
	opLabels
	opPastReviews
	opAddLabels
	opComment
	opReply
	opResolve
	opAddReview
	opMergeOptions
	opMerge
	opAutoMerge
	opEnqueue
	opIssue
	opIssueSince
	opIssueSinceAndCards
	opCards
	opMoveCard
	opIssueText
	opIssueComments
	opAssigned
	opCloseIssue
	opReopenIssue
)

// document is one top-level field with the variables that it takes.
type document struct {
	mutates       bool
	params, field string
}

const (
	repoParams   = "$owner:String! $name:String! "
	numberParams = repoParams + "$number:Int! "
	commitParams = repoParams + "$commit:GitObjectID! "
	pagedParams  = numberParams + "$after:String "

	inRepo = "repository(owner:$owner,name:$name)"
	// Pull requests, issues and later pages go by the aliases item and page, so that they share Go types.
	inPull    = inRepo + "{item:pullRequest(number:$number)"
	inIssue   = inRepo + "{item:issue(number:$number)"
	inEither  = inRepo + "{item:issueOrPullRequest(number:$number)"
	pageInfo  = "pageInfo{hasNextPage endCursor}"
	laterPage = "(first:100,after:$after){" + pageInfo

	inCommit = inRepo + "{item:object(oid:$commit)"
	timeline = `page:timelineItems(first:100,after:$after,since:$since,itemTypes:[LABELED_EVENT,ISSUE_COMMENT,CLOSED_EVENT,REOPENED_EVENT]){` + pageInfo + `
		nodes{__typename ...Labeled ...Said ...on ClosedEvent{createdAt actor{...Who}} ...on ReopenedEvent{createdAt actor{...Who}}}}`
	// place is spelled out under a field that may be left out, since GitHub refuses a fragment that nothing uses.
	place        = "{number repository{name owner{login}}}"
	cardsOfIssue = "projectItems(first:10,includeArchived:false)"
)

var documents = [...]document{
	opViewer:    {field: "viewer{login}"},
	opRepo:      {params: repoParams, field: inRepo + "{id}"},
	opHasDrafts: {params: repoParams, field: inRepo + "{planFeatures{draftPullRequests}}"},

	opProbe:        {params: numberParams, field: inPull + "{...Probe}}"},
	opProbeAndHead: {params: numberParams + "$commit:GitObjectID!", field: inPull + "{...Probe} head:object(oid:$commit){...Counts}}"},
	opThreadStates: {params: "$ids:[ID!]!", field: "nodes(ids:$ids){...on PullRequestReviewThread{id isResolved}}"},
	opCandidates: {params: repoParams + "$branch:String!", field: inRepo +
		"{pullRequests(headRefName:$branch,first:100,orderBy:{field:CREATED_AT,direction:DESC}){nodes{...Summary}}}"},
	opPull:        {params: numberParams, field: inPull + "{...Facts}}"},
	opHead:        {params: commitParams, field: inCommit + "{...Head}}"},
	opChecks:      {params: commitParams + "$after:String", field: inCommit + "{...on Commit{statusCheckRollup{contexts" + laterPage + " nodes{...Check}}}}}}"},
	opSuites:      {params: commitParams + "$after:String", field: inCommit + "{...on Commit{page:checkSuites" + laterPage + " nodes{...Suite}}}}}"},
	opAnnotations: {params: "$ids:[ID!]!", field: "nodes(ids:$ids){...on CheckRun{databaseId annotations(first:50){nodes{message}}}}"},
	opAccess: {params: repoParams, field: inRepo + `{defaultBranchRef{target{...Head} ...Rules}
		pullRequests(last:3){nodes{labels(first:1){nodes{name}} reviews(first:1){nodes{id}} commits(last:1){nodes{commit{...Head}}}}}}`},
	opReviews:        {params: pagedParams, field: inPull + "{page:reviews" + laterPage + " nodes{...Review}}}}"},
	opReviewRequests: {params: numberParams, field: inPull + "{reviewRequests(first:100){nodes{asCodeOwner}}}}"},
	opBranchChecks:   {params: repoParams + "$ref:String!", field: inRepo + "{ref(qualifiedName:$ref){target{...Head}}}"},
	opBranchUse: {params: repoParams + "$ref:String! $branch:String!", field: inRepo + `{defaultBranchRef{name}
		ref(qualifiedName:$ref){refUpdateRule{pattern} rules(first:100){nodes{type}}}
		pullRequests(baseRefName:$branch,states:[OPEN],first:100){nodes{number viewerDidAuthor}}}`},
	opRepoName:  {params: repoParams, field: inRepo + "{id nameWithOwner}"},
	opRequested: {params: "$query:String! $after:String", field: "search(query:$query,type:ISSUE,first:100,after:$after){" + pageInfo + " nodes{...Summary ...on PullRequest{repository{id}}}}"},
	opRequestHistory: {params: numberParams, field: inPull + `{viewerLatestReview{submittedAt} asked:timelineItems(last:100,itemTypes:[REVIEW_REQUESTED_EVENT]){
		nodes{...on ReviewRequestedEvent{createdAt requestedReviewer{__typename ...on User{login}}}}}}}`},
	opMine: {params: "$after:String", field: "viewer{page:pullRequests(states:[OPEN],first:100,after:$after,orderBy:{field:CREATED_AT,direction:DESC}){" +
		pageInfo + " nodes{repository{id} ...Summary}}}"},

	opThreads:        {params: pagedParams, field: inPull + "{page:reviewThreads(first:30,after:$after){" + pageInfo + " nodes{...Thread}}}}"},
	opThreadComments: {params: "$id:ID! $after:String", field: "node(id:$id){...on PullRequestReviewThread{page:comments" + laterPage + " nodes{...Inline}}}}"},
	opPullComments:   {params: pagedParams, field: inPull + "{page:comments" + laterPage + " nodes{...Said}}}}"},

	opLastChecks:     {params: commitParams, field: inCommit + "{...on Commit{statusCheckRollup{contexts(last:100){totalCount nodes{...Check}}}}}}"},
	opLastComments:   {params: numberParams, field: inPull + "{page:comments(last:100){totalCount nodes{...Said}}}}"},
	opLastReviews:    {params: numberParams, field: inPull + "{page:reviews(last:100){totalCount nodes{...Review}}}}"},
	opLastThreads:    {params: numberParams, field: inPull + "{page:reviewThreads(last:30){totalCount nodes{...Thread}}}}"},
	opReviewStates:   {params: "$ids:[ID!]!", field: "nodes(ids:$ids){...on PullRequestReview{id state}}"},
	opThreadOutlines: {params: "$ids:[ID!]!", field: "nodes(ids:$ids){...on PullRequestReviewThread{id line originalLine isResolved isOutdated comments(last:1){totalCount nodes{id}}}}"},
	opThreadsByID:    {params: "$ids:[ID!]!", field: "nodes(ids:$ids){...Thread}"},

	opCreate: {mutates: true, params: "$repo:ID! $headRepo:ID $head:String! $base:String! $title:String! $body:String $draft:Boolean",
		field: `createPullRequest(input:{repositoryId:$repo,headRepositoryId:$headRepo,headRefName:$head,baseRefName:$base,
			title:$title,body:$body,draft:$draft}){item:pullRequest{...Facts}}`},
	opMarkReady: {mutates: true, params: "$id:ID!", field: "markPullRequestReadyForReview(input:{pullRequestId:$id}){item:pullRequest{...Facts}}"},
	opMarkDraft: {mutates: true, params: "$id:ID!", field: "convertPullRequestToDraft(input:{pullRequestId:$id}){item:pullRequest{...Facts}}"},
	opDescribe: {mutates: true, params: "$id:ID! $title:String $body:String",
		field: "updatePullRequest(input:{pullRequestId:$id,title:$title,body:$body}){item:pullRequest{id}}"},
	opRetarget: {mutates: true, params: "$id:ID! $base:String!",
		field: "updatePullRequest(input:{pullRequestId:$id,baseRefName:$base}){item:pullRequest{id}}"},

	opLabels: {params: repoParams + "$after:String", field: inRepo + "{page:labels" + laterPage + " nodes{id name}}}"},
	opPastReviews: {field: `viewer{login pullRequests(first:100,orderBy:{field:CREATED_AT,direction:DESC}){
		nodes{repository{id} reviews(first:20){nodes{author{...Who}}}}}}`},
	opAddLabels: {mutates: true, params: "$id:ID! $labels:[ID!]!",
		field: "addLabelsToLabelable(input:{labelableId:$id,labelIds:$labels}){item:labelable{...on PullRequest{id}}}"},

	opMergeOptions: {params: numberParams, field: inRepo + `{squashMergeAllowed mergeCommitAllowed rebaseMergeAllowed autoMergeAllowed
		viewerDefaultMergeMethod viewerPermission item:pullRequest(number:$number){isMergeQueueEnabled baseRef{refUpdateRule{requiresLinearHistory}
		rules(first:100){nodes{type parameters{...on PullRequestParameters{allowedMergeMethods}}}}}}}`},
	opMerge:     {mutates: true, params: mergeParams, field: "mergePullRequest" + mergeInput},
	opAutoMerge: {mutates: true, params: mergeParams, field: "enablePullRequestAutoMerge" + mergeInput},
	opEnqueue: {mutates: true, params: "$id:ID! $head:GitObjectID!",
		field: "enqueuePullRequest(input:{pullRequestId:$id,expectedHeadOid:$head}){item:mergeQueueEntry{id}}"},

	opComment: {mutates: true, params: "$id:ID! $body:String!", field: "addComment(input:{subjectId:$id,body:$body}){item:commentEdge{node{id}}}"},
	opReply: {mutates: true, params: "$id:ID! $body:String!",
		field: "addPullRequestReviewThreadReply(input:{pullRequestReviewThreadId:$id,body:$body}){item:comment{id state}}"},
	opResolve: {mutates: true, params: "$id:ID!", field: "resolveReviewThread(input:{threadId:$id}){item:thread{id}}"},
	opAddReview: {mutates: true, params: "$id:ID! $commit:GitObjectID $event:PullRequestReviewEvent $body:String $threads:[DraftPullRequestReviewThread]",
		field: "addPullRequestReview(input:{pullRequestId:$id,commitOID:$commit,event:$event,body:$body,threads:$threads}){item:pullRequestReview{id}}"},

	opIssue:              {params: numberParams, field: inIssue + "{...Issue}}"},
	opIssueSince:         {params: pagedParams + "$since:DateTime", field: inIssue + "{...Issue " + timeline + "}}"},
	opIssueSinceAndCards: {params: pagedParams + "$since:DateTime", field: inIssue + "{...Issue " + timeline + " " + cardsOfIssue + "{nodes{...Card}}}}"},
	opCards: {params: numberParams, field: inIssue + "{" + cardsOfIssue +
		`{nodes{...Card project{id field(name:"Status"){...on ProjectV2SingleSelectField{id options{id name}}}}}}}}`},
	opMoveCard: {mutates: true, params: "$project:ID! $card:ID! $field:ID! $option:String!", field: `updateProjectV2ItemFieldValue(
		input:{projectId:$project,itemId:$card,fieldId:$field,value:{singleSelectOptionId:$option}}){item:projectV2Item{...Card}}`},
	opIssueText:     {params: numberParams, field: inEither + "{__typename ...Issue ...on Issue{body comments(first:100){" + pageInfo + " nodes{...Said}} parent" + place + "}}}"},
	opIssueComments: {params: pagedParams, field: inIssue + "{page:comments" + laterPage + " nodes{...Said}}}}"},
	// GitHub charges for the size of the page that is asked for, and few people have 50 issues in one repository.
	opAssigned: {params: repoParams + "$login:String! $after:String", field: inRepo +
		"{page:issues(states:[OPEN],filterBy:{assignee:$login},first:50,after:$after,orderBy:{field:CREATED_AT,direction:DESC}){" + pageInfo + " nodes{...Issue}}}"},
	opCloseIssue:  {mutates: true, params: "$id:ID!", field: "closeIssue(input:{issueId:$id}){item:issue{id}}"},
	opReopenIssue: {mutates: true, params: "$id:ID!", field: "reopenIssue(input:{issueId:$id}){item:issue{id}}"},
}

// fragments come before those that they use, and no name starts with another.
var fragments = [...]struct{ name, body string }{
	{"Facts", `on PullRequest{closedAt body ...Summary ...Probe
		closingIssuesReferences(first:20){nodes{...Place}}
		labels(first:100){nodes{name}}
		ready:timelineItems(last:1,itemTypes:[READY_FOR_REVIEW_EVENT]){nodes{...on ReadyForReviewEvent{createdAt}}}
		drafted:timelineItems(last:1,itemTypes:[CONVERT_TO_DRAFT_EVENT]){nodes{...on ConvertToDraftEvent{createdAt}}}
		dequeued:timelineItems(last:1,itemTypes:[REMOVED_FROM_MERGE_QUEUE_EVENT]){nodes{...on RemovedFromMergeQueueEvent{createdAt reason actor{...Who}}}}
		labeled:timelineItems(last:100,itemTypes:[LABELED_EVENT]){nodes{__typename ...Labeled}}
		comments(first:100){` + pageInfo + ` nodes{...Said}}
		reviews(first:100){` + pageInfo + ` nodes{...Review}}
		reviewThreads(first:9){` + pageInfo + ` nodes{...Thread}}
		baseRepository{defaultBranchRef{name}} baseRef{...Rules}
		commits(last:1){nodes{commit{...Head}}}}`},
	{"Probe", `on PullRequest{url state isDraft updatedAt headRefOid headRefName baseRefName mergeable mergeStateStatus reviewDecision
		isInMergeQueue autoMergeRequest{enabledAt}}`},
	{"Head", `on Commit{oid ...Counts
		statusCheckRollup{contexts(first:100){` + pageInfo + ` nodes{...Check}}}
		checkSuites(first:100){` + pageInfo + ` nodes{...Suite}}}`},
	// GitHub charges by the connection, and these counts take two: fifty of them cost one point.
	{"Counts", `on Commit{
		counts:statusCheckRollup{contexts(last:1){checkRunCountsByState{state count} statusContextCountsByState{state count}
			nodes{...on CheckRun{databaseId} ...on StatusContext{context createdAt}}}}
		lastSuites:checkSuites(last:30){nodes{databaseId status conclusion}}}`},
	{"Rules", `on Ref{refUpdateRule{requiredStatusCheckContexts requiredApprovingReviewCount requiresConversationResolution requiresCodeOwnerReviews}
		rules(first:100){nodes{parameters{...on RequiredStatusChecksParameters{requiredStatusChecks{context}}
			...on PullRequestParameters{requiredApprovingReviewCount requiredReviewThreadResolution requireCodeOwnerReview}}}}}`},
	{"Summary", "on PullRequest{id number url title state isDraft createdAt updatedAt headRefName isCrossRepository headRepositoryOwner{login} viewerDidAuthor author{...Who}}"},
	{"Check", `on StatusCheckRollupContext{
		...on StatusContext{context state createdAt description targetUrl}
		...on CheckRun{id databaseId name status conclusion startedAt completedAt title detailsUrl checkSuite{...Origin}}}`},
	{"Suite", "on CheckSuite{status conclusion createdAt updatedAt ...Origin}"},
	{"Origin", "on CheckSuite{app{slug} workflowRun{databaseId url event workflow{databaseId name}}}"},
	{"Thread", "on PullRequestReviewThread{id path line originalLine startLine originalStartLine diffSide isResolved isOutdated comments(first:50){" + pageInfo + " nodes{...Inline}}}"},
	{"Inline", "on PullRequestReviewComment{id createdAt body diffHunk author{...Who} pullRequestReview{id state submittedAt}}"},
	{"Review", "on PullRequestReview{id state submittedAt body commit{oid} authorCanPushToRepository author{...Who}}"},
	{"Issue", "on Issue{id number url title state updatedAt labels(first:100){nodes{name}}}"},
	{"Card", `on ProjectV2Item{id status:fieldValueByName(name:"Status"){...on ProjectV2ItemFieldSingleSelectValue{name updatedAt}}}`},
	{"Place", "on Issue" + place},
	{"Labeled", "on LabeledEvent{createdAt label{name} actor{...Who}}"},
	{"Said", "on IssueComment{id createdAt body author{...Who}}"},
	{"Who", "on Actor{__typename login}"},
}

// newerFields are those that an Enterprise Server from oldestServer on may lack.
func newerFields() *forgekit.OptionalFields {
	return &forgekit.OptionalFields{Names: []string{"rules", "allowedMergeMethods", "parent"}}
}

// variables are the only way for outside text into a query.
type variables map[string]any

// graphQLRequest is the body of a request to the GraphQL endpoint.
type graphQLRequest struct {
	Query     string    `json:"query"`
	Variables variables `json:"variables"`
}

func alias(position int) string { return fmt.Sprintf("q%d", position) }

// compose puts the questions in one request, each under an alias and with variables of its own.
func compose(questions []question) graphQLRequest {
	var params, fields strings.Builder
	vars := variables{}
	for i, q := range questions {
		prefix := alias(i) + "_"
		doc := documents[q.op]
		fmt.Fprintf(&params, "%s ", strings.ReplaceAll(doc.params, "$", "$"+prefix))
		fmt.Fprintf(&fields, "%s:%s\n", alias(i), strings.ReplaceAll(doc.field, "$", "$"+prefix))
		for name, value := range q.vars {
			vars[prefix+name] = value
		}
	}
	query := "query Pablo"
	if documents[questions[0].op].mutates {
		query = "mutation Pablo"
	}
	if declared := strings.TrimSpace(params.String()); declared != "" {
		query += "(" + declared + ")"
	}
	query += "{\n" + fields.String() + "}"
	for _, fragment := range fragments {
		if strings.Contains(query, "..."+fragment.name) {
			query += "\nfragment " + fragment.name + " " + fragment.body
		}
	}
	return graphQLRequest{Query: query, Variables: vars}
}
