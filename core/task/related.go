package task

// IssueLink leads from one issue to another. Its Relation is the tracker's own words, such as "is blocked by".
type IssueLink struct {
	Relation string
	Ref      IssueRef
}

// LinkedIssue is an issue that another links to or mentions.
type LinkedIssue struct {
	Relation string
	IssueText
}

// Page is a page of a wiki, as Markdown.
type Page struct{ Title, URL, Body string }

// Related is what an issue points to. It is fetched when needed and never stored.
type Related struct {
	Issues []LinkedIssue
	Pages  []Page
}

// Written is the description and the comments.
func (i IssueText) Written() string {
	written := i.Body
	for _, comment := range i.Comments {
		written += "\n\n" + comment.Body
	}
	return written
}
