package git

import "context"

// PushesToUpstream reports whether push.default has git push a branch to its upstream, whatever that is called.
func (c *Client) PushesToUpstream(ctx context.Context, clone string) (bool, error) {
	mode, err := c.read(ctx, clone, "config", "--default=simple", "push.default")
	return mode == "upstream" || mode == "tracking", err
}
