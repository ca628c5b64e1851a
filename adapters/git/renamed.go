package git

import (
	"context"
	"fmt"
	"strings"

	"pablo/core/fault"
	"pablo/core/task"
)

// Renamed finds the branch that once had the old name. A rename takes the reflog along, and says so in it.
func (c *Client) Renamed(ctx context.Context, clone string, old task.Branch) (task.Branch, error) {
	out, err := c.read(ctx, clone, "log", "--walk-reflogs", "--branches", "--no-show-signature", "--format=%gD",
		"--fixed-strings", "--grep-reflog=renamed refs/heads/"+string(old)+" to refs/heads/", "--")
	if err != nil {
		return "", err
	}
	// The newest comes first, in case the name has been used again since.
	selector, _, _ := strings.Cut(out, "\n")
	name, _, found := strings.Cut(strings.TrimPrefix(selector, "refs/heads/"), "@{")
	if !found {
		return "", fmt.Errorf("branch %s: %w", old, fault.ErrNotFound)
	}
	return task.Branch(name), nil
}
