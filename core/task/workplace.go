package task

// Workplace is where a task's work lives, and which of it pablo may remove.
type Workplace struct {
	// Clone is the user's repository, which the worktree belongs to.
	Clone   string  `json:"clone"`
	Remotes Remotes `json:"remotes"`
	// Forge is the kind that Remotes were on as the task began. It only chooses Words.
	Forge  Forge  `json:"forge,omitempty"`
	Branch Branch `json:"branch"`
	Base   Branch `json:"base"`
	// Worktree is empty until an adopted task needs one.
	Worktree     string `json:"worktree,omitempty"`
	MadeBranch   bool   `json:"made_branch,omitempty"`
	MadeWorktree bool   `json:"made_worktree,omitempty"`
	Copied       Copies `json:"copied,omitempty"`
	// Untrusted is set for a stranger's code, none of which may run, and beside which nothing of the user's is copied.
	Untrusted bool `json:"untrusted,omitempty"`
	// Port is the first of PortsPerTask ports that no other open task has.
	Port int `json:"port"`
}

// PendingWorktree is a worktree that has been begun, and that no task has yet.
type PendingWorktree struct {
	Clone    string `json:"clone"`
	Worktree string `json:"worktree"`
	Branch   Branch `json:"branch"`
	// From is set if the branch is being made too.
	From SHA `json:"from,omitempty"`
}

// PortsPerTask is the size of each task's range of ports.
const PortsPerTask = 10

// Copies maps each file that pablo copied into a worktree, by relative path, to its content at the time.
type Copies map[string]Digest

// Digest is a hash of a file's content.
type Digest string

// Ending is how a task closed.
type Ending struct {
	Merged bool `json:"merged,omitempty"`
	// Kept says why the worktree or branch is still there.
	Kept string `json:"kept,omitempty"`
	// Final is set once a poll has seen all of the time in which QA could still fail the merge.
	Final bool `json:"final,omitempty"`
}
