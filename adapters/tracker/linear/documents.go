package linear

// operation names a row of documents. Nothing else can be sent, so testing the table tests it all.
type operation int

const (
	opAccount operation = iota
	opPulses
	opIssue
	opComments
	opHistory
	opRelations
	opAssigned
	opStates
	opSetState
)

const (
	pageInfo = "pageInfo{hasNextPage endCursor}"
	facts    = "id identifier url title updatedAt trashed state{name} labels(first:50){nodes{name}}"
	// Comments come newest first. A new one is not promised to move its issue's updatedAt.
	lastComment = "last:comments(first:1){nodes{createdAt}}"
	comments    = "comments(first:50,after:$after){" + pageInfo +
		" nodes{createdAt body user{displayName} externalUser{displayName} botActor{name}}}"
	history = "history(first:50,after:$after){" + pageInfo +
		" nodes{createdAt toState{name} addedLabels{name} user:actor{displayName} botActor{name}}}"
)

var documents = [...]string{
	opAccount: "query{viewer{displayName organization{urlKey previousUrlKeys}}}",
	// One issue(id:) that is not found would null the whole reply, which a filter does not.
	opPulses: "query($ids:[ID!],$count:Int){issues(filter:{id:{in:$ids}},first:$count,includeArchived:true){" +
		"nodes{id identifier updatedAt trashed state{name} " + lastComment + "}}}",
	opIssue:    "query($id:String!,$after:String){issue(id:$id){" + facts + " description parent{id identifier} " + lastComment + " " + comments + " " + history + "}}",
	opComments: "query($id:String!,$after:String){issue(id:$id){page:" + comments + "}}",
	opHistory:  "query($id:String!,$after:String){issue(id:$id){page:" + history + "}}",
	opRelations: "query($id:String!){issue(id:$id){relations(first:25){nodes{type other:relatedIssue{id identifier}}} " +
		"inverseRelations(first:25){nodes{type other:issue{id identifier}}}}}",
	opAssigned: `query($after:String){viewer{page:assignedIssues(first:50,after:$after,filter:{state:{type:{nin:["completed","canceled","duplicate"]}}}){` +
		pageInfo + " nodes{" + facts + "}}}}",
	opStates:   "query($id:String!){issue(id:$id){" + facts + " team{states(first:250){nodes{id name}}}}}",
	opSetState: "mutation($id:String!,$state:String!){issueUpdate(id:$id,input:{stateId:$state}){issue{state{id}}}}",
}

// variables are the only way for outside text into a query.
type variables struct {
	ID    string   `json:"id,omitempty"`
	IDs   []string `json:"ids,omitempty"`
	Count int      `json:"count,omitempty"`
	After string   `json:"after,omitempty"`
	State string   `json:"state,omitempty"`
}
