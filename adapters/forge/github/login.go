package github

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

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

// MissingAccess tries what a poll reads in a repository, and names the permissions that the login lacks.
func (f *Forge) MissingAccess(ctx context.Context, repo task.Repo) (string, error) {
	in := &inquiry{subject: repo.String()}
	var lacking []string
	in.tolerates = func(p problem) bool {
		in.withheld = append(in.withheld, p)
		return p.Type == "FORBIDDEN" && len(p.Path) > 1
	}
	ask(in, opAccess, repoVars(repo), func(struct{}) error { return nil })
	if err := f.gh.one(ctx, repo.Host, in); err != nil {
		return "", err
	}
	for _, p := range in.withheld {
		if permission := p.permission(); !slices.Contains(lacking, permission) {
			lacking = append(lacking, permission)
		}
	}
	if len(lacking) == 0 {
		return "", nil
	}
	return fmt.Sprintf("gh's token lacks the permission to read %s in %s; grant it, or log in without a fine-grained token: `%s`",
		strings.Join(lacking, ", "), repo, loginCommand(repo.Host)), nil
}

// permission names what a fine-grained token needs for the field that was withheld.
func (p problem) permission() string {
	switch {
	case p.within("workflowRun"):
		return "Actions"
	case p.within("statusCheckRollup"), p.within("counts"), p.within("checkSuites"), p.within("lastSuites"):
		return "Checks and Commit statuses"
	case p.within("defaultBranchRef"), p.within("commit"):
		return "Contents"
	}
	return "Pull requests"
}
