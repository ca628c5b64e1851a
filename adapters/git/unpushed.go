package git

import (
	"context"
	"strconv"
	"strings"

	"pablo/core/task"
)

// Unpushed counts the commits under tip that head has neither as they are nor rebased.
func (c *Client) Unpushed(ctx context.Context, clone string, tip, head task.SHA) (int, error) {
	out, err := c.Run(ctx, clone, "rev-list", "--count", "--cherry-pick", "--right-only", "--end-of-options", string(head+"..."+tip), "--")
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(strings.TrimSpace(out))
}
