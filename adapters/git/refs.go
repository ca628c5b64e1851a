package git

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"pablo/core/fault"
	"pablo/core/task"
)

const heads = "refs/heads/"

// awaitRefLocks is for an update that is not tried again. With reftable, all refs have one lock.
var awaitRefLocks = []string{"core.filesRefLockTimeout=2000", "reftable.lockTimeout=2000"}

func trackingRef(remote task.Remote, branch task.Branch) string {
	return "refs/remotes/" + remote.Name + "/" + string(branch)
}

// Branches maps each local branch to its tip.
func (c *Client) Branches(ctx context.Context, clone string) (map[task.Branch]task.SHA, error) {
	return c.branchesUnder(ctx, clone, heads)
}

func (c *Client) branchesUnder(ctx context.Context, clone, prefix string) (map[task.Branch]task.SHA, error) {
	refs, err := c.refs(ctx, clone, prefix)
	if err != nil {
		return nil, err
	}
	branches := make(map[task.Branch]task.SHA, len(refs))
	for ref, tip := range refs {
		branches[task.Branch(strings.TrimPrefix(ref, prefix))] = tip
	}
	return branches, nil
}

// Tracking is the remote's branch as last fetched.
func (c *Client) Tracking(ctx context.Context, clone string, remote task.Remote, branch task.Branch) (task.SHA, error) {
	return c.tip(ctx, clone, trackingRef(remote, branch))
}

// CheckBranchName returns an error if git would not make a branch of that name.
func (c *Client) CheckBranchName(ctx context.Context, branch task.Branch) error {
	if err := checkBranch(branch); err != nil {
		return err
	}
	if !nameable(branch) {
		return badBranchName(branch)
	}
	// With --branch, git would expand @{-1} and say yes.
	_, err := c.read(ctx, "/", "check-ref-format", heads+string(branch))
	if answeredNo(err) {
		return badBranchName(branch)
	}
	return err
}

// DeleteBranch deletes a branch and its configuration, but only if it is still at tip and checked out nowhere.
// A branch that is already gone is no error.
func (c *Client) DeleteBranch(ctx context.Context, clone string, branch task.Branch, tip task.SHA) error {
	// To update-ref, an empty tip would mean any.
	if err := errors.Join(checkBranch(branch), checkCommits(tip)); err != nil {
		return err
	}
	ref := heads + string(branch)
	now, err := c.tip(ctx, clone, ref)
	if errors.Is(err, fault.ErrNotFound) {
		return nil
	}
	if err != nil {
		return err
	}
	if now != tip {
		return fmt.Errorf("branch %s is kept: it has moved from %s to %s", branch, tip.Short(), now.Short())
	}
	registered, err := c.registrations(ctx, clone)
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(registered, func(r registration) bool { return r.holds(branch) }); i >= 0 {
		return fmt.Errorf("branch %s is kept: it is checked out in %s", branch, registered[i].Path)
	}
	if err := c.DeleteRef(ctx, clone, ref, tip); err != nil {
		return err
	}
	_, err = c.runRetrying(ctx, call{dir: clone, args: []string{"config", "--local", "--remove-section", "branch." + string(branch)}})
	if says(err, "no such section") {
		return nil
	}
	return err
}

// refs maps the full names of the refs at or under a prefix to what they point at.
func (c *Client) refs(ctx context.Context, dir, prefix string) (map[string]task.SHA, error) {
	out, err := c.read(ctx, dir, "for-each-ref", "--format=%(objectname) %(refname)", prefix)
	if err != nil {
		return nil, err
	}
	refs := map[string]task.SHA{}
	for line := range strings.SplitSeq(out, "\n") {
		if tip, ref, ok := strings.Cut(line, " "); ok {
			refs[ref] = task.SHA(tip)
		}
	}
	return refs, nil
}

// tip takes a full name, and never settles for a tag that is spelt like it.
func (c *Client) tip(ctx context.Context, dir, ref string) (task.SHA, error) {
	refs, err := c.refs(ctx, dir, ref)
	if err != nil {
		return "", err
	}
	if refs[ref] == "" {
		return "", fmt.Errorf("%s was %w", ref, fault.ErrNotFound)
	}
	return refs[ref], nil
}

// createRef fails if the ref exists. It starts a reflog, which a bare repository would not.
func (c *Client) createRef(ctx context.Context, dir, ref string, at task.SHA, why string) error {
	_, err := c.run(ctx, call{dir: dir, config: awaitRefLocks, args: []string{"update-ref", "--no-deref", "--create-reflog", "-m", why, ref, string(at), ""}})
	return err
}

// DeleteRef fails if the ref has moved.
func (c *Client) DeleteRef(ctx context.Context, dir, ref string, at task.SHA) error {
	if err := checkCommits(at); err != nil {
		return err
	}
	_, err := c.run(ctx, call{dir: dir, config: awaitRefLocks, args: []string{"update-ref", "--no-deref", "-d", ref, string(at)}})
	return err
}

// clash reports whether one name is a folder of the other, so that only one can exist.
func clash(a, b string) bool {
	return strings.HasPrefix(a, b+"/") || strings.HasPrefix(b, a+"/")
}

// nameable is false for the branches that can exist, but that git's commands read as something else.
func nameable(branch task.Branch) bool {
	return !strings.HasPrefix(string(branch), "-") && branch != "HEAD" && branch != "@"
}

// checkBranch keeps out what would change the meaning of a refspec. Git refuses the rest itself.
func checkBranch(branch task.Branch) error {
	if branch == "" || strings.ContainsAny(string(branch), "*?[:^~\x00") {
		return badBranchName(branch)
	}
	return nil
}

func badBranchName(branch task.Branch) error {
	return &fault.UsageError{Problem: fmt.Sprintf("%q is not a valid branch name; use letters, digits, dashes and slashes, starting with a letter or digit", branch)}
}

// checkCommits keeps anything but commit ids from being read as an option or a name.
func checkCommits(commits ...task.SHA) error {
	for _, commit := range commits {
		if commit == "" || strings.Trim(string(commit), "0123456789abcdef") != "" {
			return fmt.Errorf("%q is not a commit id", commit)
		}
	}
	return nil
}
