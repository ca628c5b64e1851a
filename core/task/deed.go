package task

// Deed is a kind of thing that pablo does in the user's name, on the forge or the tracker.
type Deed string

// The deeds.
const (
	// DeedReply is a reply in a thread, or a comment on the pull request.
	DeedReply   Deed = "reply"
	DeedResolve Deed = "resolve"
	// DeedReview is a review of somebody else's pull request.
	DeedReview Deed = "review"
	// DeedMerge is a merge, or leaving one to the forge.
	DeedMerge Deed = "merge"
	DeedPush  Deed = "push"
	// DeedChange is any other change to a pull request or an issue, such as marking it ready.
	DeedChange Deed = "change"
)
