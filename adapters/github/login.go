package github

import (
	"cmp"
	"context"

	"pablo/core/task"
	"pablo/core/text"
)

// Login names the account that gh is logged in to on the host. Its error names the cure.
func (f *Forge) Login(ctx context.Context, host task.Host) (account string, err error) {
	return f.gh.login(ctx, host)
}

// Login names the account that gh is logged in to on the host. Its error names the cure.
func (i *Issues) Login(ctx context.Context, host task.Host) (account string, err error) {
	return i.gh.login(ctx, host)
}

// login makes a request with the flags that all others have, so a gh that is too old fails it too.
func (c client) login(ctx context.Context, host task.Host) (string, error) {
	user, err := lookUpOne[actor](ctx, c, cmp.Or(host, publicHost), "your account", opViewer, nil)
	return text.Line(user.Login), err
}
