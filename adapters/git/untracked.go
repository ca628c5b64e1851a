package git

import (
	"context"
	"slices"

	"pablo/core/git"
	"pablo/core/text"
)

// untrackedSecrets lists the new files that look like secrets, and that the user has not staged.
// They are set aside with the ignored files, since a ref can be pushed.
func (c *Client) untrackedSecrets(ctx context.Context, top string, changes []git.Change) ([]string, error) {
	untracked := slices.DeleteFunc(slices.Clone(changes), func(change git.Change) bool { return !change.Untracked() })
	if len(untracked) == 0 {
		return nil, nil
	}
	var secrets []string
	err := c.ReadChanges(ctx, top, untracked, func(file git.ChangedFile) {
		if text.WhySecret(file.Path, file.Start) != "" {
			secrets = append(secrets, file.Path)
		}
	})
	return secrets, err
}
