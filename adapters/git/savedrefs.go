package git

import (
	"context"
	"strconv"
	"strings"
	"time"

	"pablo/core/task"
)

// SavedRefs lists the refs under a prefix, each with the size of what no branch holds.
func (c *Client) SavedRefs(ctx context.Context, clone, prefix string) ([]task.Saved, error) {
	out, err := c.read(ctx, clone, "for-each-ref", "--format=%(refname) %(objectname) %(committerdate:unix)", prefix)
	if err != nil {
		return nil, err
	}
	var all []task.Saved
	for line := range strings.Lines(out) {
		fields := strings.Fields(line)
		if len(fields) != 3 {
			continue // no commit, and so not pablo's
		}
		usage, err := c.read(ctx, clone, "rev-list", "--disk-usage", "--objects", "--missing=allow-any", fields[1], "--not", "--branches", "--remotes")
		if err != nil {
			return nil, err
		}
		size, _ := strconv.ParseInt(usage, 10, 64)
		seconds, _ := strconv.ParseInt(fields[2], 10, 64)
		all = append(all, task.Saved{Ref: fields[0], Commit: task.SHA(fields[1]), Place: clone, At: time.Unix(seconds, 0), Size: size})
	}
	return all, nil
}
