package git

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"pablo/core/fault"
	"pablo/core/git"
	"pablo/core/task"
)

// RemoteBranches asks the remote itself, since the local copy of its HEAD may be absent or stale.
func (c *Client) RemoteBranches(ctx context.Context, clone string, remote task.Remote) (git.RemoteBranches, error) {
	out, err := c.run(ctx, call{dir: clone, reach: network, args: []string{"ls-remote", "--symref", "--", remote.Name, "HEAD", heads + "*"}})
	if err != nil {
		return git.RemoteBranches{}, err
	}
	found := git.RemoteBranches{Tips: map[task.Branch]task.SHA{}}
	for line := range strings.SplitSeq(out, "\n") {
		value, ref, _ := strings.Cut(line, "\t")
		if target, symbolic := strings.CutPrefix(value, "ref: "+heads); symbolic {
			if ref == "HEAD" {
				found.Default = task.Branch(target)
			}
		} else if name, ok := strings.CutPrefix(ref, heads); ok {
			found.Tips[task.Branch(name)] = task.SHA(value)
		}
	}
	if found.Default == "" {
		found.Default = likelyDefault(found.Tips)
	}
	return found, nil
}

// likelyDefault is for a mirror whose HEAD names no branch.
func likelyDefault(tips map[task.Branch]task.SHA) task.Branch {
	for _, usual := range []task.Branch{"main", "master", "trunk"} {
		if tips[usual] != "" {
			return usual
		}
	}
	return ""
}

// Fetch brings a branch's tip from the remote and updates its tracking ref.
func (c *Client) Fetch(ctx context.Context, clone string, remote task.Remote, branch task.Branch) (task.SHA, error) {
	if err := checkBranch(branch); err != nil {
		return "", err
	}
	from, to := heads+string(branch), trackingRef(remote, branch)
	tip, err := c.fetch(ctx, clone, remote, from, to)
	if metClash(err) {
		err = c.pruneInTheWay(ctx, clone, remote, to)
		if err == nil {
			tip, err = c.fetch(ctx, clone, remote, from, to)
		}
	}
	if errors.Is(err, fault.ErrNotFound) {
		return "", fmt.Errorf("branch %s was %w on %s", branch, fault.ErrNotFound, remote.Name)
	}
	return tip, err
}

// FetchPull brings a pull request's head, and keeps it under refs/pablo/pull.
func (c *Client) FetchPull(ctx context.Context, clone string, remote task.Remote, pull task.PullRequest) (task.SHA, error) {
	tip, err := c.fetch(ctx, clone, remote, pull.RemoteRef(), fmt.Sprintf("refs/pablo/pull/%s/%d", remote.Name, pull.Ref.Number))
	if errors.Is(err, fault.ErrNotFound) {
		return "", fmt.Errorf("the head of %s %s was %w on %s", pull.Ref.Words().Pull, pull.Ref, fault.ErrNotFound, remote.Name)
	}
	return tip, err
}

// fetch changes one ref and nothing else. The empty refmap matters in a bare clone, whose own
// refspec may write to its local branches.
func (c *Client) fetch(ctx context.Context, clone string, remote task.Remote, from, to string) (task.SHA, error) {
	_, err := c.runRetrying(ctx, call{dir: clone, reach: network, args: []string{
		"fetch", "--no-write-fetch-head", "--no-tags", "--no-prune", "--no-recurse-submodules", "--no-auto-maintenance",
		"--refmap=", "--", remote.Name, "+" + from + ":" + to,
	}})
	if says(err, "couldn't find remote ref") {
		return "", fault.ErrNotFound
	}
	if err != nil {
		return "", err
	}
	return c.tip(ctx, clone, to)
}

// pruneInTheWay drops the tracking refs that rule this one out, as origin/feat does origin/feat/x.
// The remote cannot have both, so they are of deleted branches.
func (c *Client) pruneInTheWay(ctx context.Context, clone string, remote task.Remote, ref string) error {
	return c.dropClashes(ctx, clone, trackingRef(remote, ""), ref)
}

// setTracking looks for a ref in the way only once git has met one.
func (c *Client) setTracking(ctx context.Context, dir string, remote task.Remote, branch task.Branch, commit task.SHA, why string) error {
	ref := trackingRef(remote, branch)
	if err := c.setRef(ctx, dir, ref, commit, why); !says(err, "cannot lock ref", "refname conflict", "exists; cannot create") {
		return err
	}
	if err := c.pruneInTheWay(ctx, dir, remote, ref); err != nil {
		return err
	}
	return c.setRef(ctx, dir, ref, commit, why)
}

func (c *Client) dropClashes(ctx context.Context, clone, prefix, ref string) error {
	tracked, err := c.refs(ctx, clone, prefix)
	if err != nil {
		return err
	}
	for other, tip := range tracked {
		if clash(ref, other) {
			if err := c.DeleteRef(ctx, clone, other, tip); err != nil {
				return err
			}
		}
	}
	return nil
}

// Push sets the remote's branch to a commit, and sends nothing else.
func (c *Client) Push(ctx context.Context, push git.Push) error {
	// An empty commit in the refspec would delete the branch.
	if err := errors.Join(checkBranch(push.Branch), checkCommits(push.Commit)); err != nil {
		return err
	}
	ref := heads + string(push.Branch)
	args := []string{"push", "--porcelain", "--no-follow-tags", "--recurse-submodules=no"}
	if push.Lease != "" {
		if err := checkCommits(push.Lease); err != nil {
			return err
		}
		args = append(args, "--force-with-lease="+ref+":"+string(push.Lease))
	}
	if err := c.checkSubmoduleCommits(ctx, push); err != nil {
		return err
	}
	config, giveBack, err := c.borrowHooks(ctx, push.Dir)
	if err != nil {
		return err
	}
	defer giveBack()
	out, err := c.run(ctx, call{
		dir:    push.Dir,
		reach:  hooks,
		config: append(config, "remote."+push.Remote.Name+".mirror=false", "advice.pushUpdateRejected=false"),
		args:   append(args, "--", push.Remote.Name, string(push.Commit)+":"+ref),
	})
	if err != nil {
		return explainPush(push, out, err)
	}
	if err := c.track(ctx, push); err != nil {
		return fmt.Errorf("%s is pushed, but its upstream could not be set: %w", push.Branch, err)
	}
	return nil
}

func explainPush(push git.Push, out string, err error) error {
	where := push.Remote.Name + "/" + string(push.Branch)
	if f, ok := errors.AsType[*failure](err); ok && f.hook != "" {
		// Unlike the other hooks, pre-push keeps its own stdout.
		return fmt.Errorf("%w%s", err, strings.TrimRight("\n"+shown(lastLines(out)), "\n"))
	}
	_, reason, refused := strings.Cut(out, "[remote rejected] ")
	switch {
	case refused:
		reason, _, _ = strings.Cut(reason, "\n")
		return fmt.Errorf("the server refused the push to %s %s; check its rules for the branch\n%w", where, shown(reason), err)
	case strings.Contains(out, "[rejected] (stale info)"):
		return fmt.Errorf("the push was rejected: %s is no longer at %s, so nothing was overwritten; fetch it and look at what changed", where, push.Lease.Short())
	case strings.Contains(out, "[rejected]"):
		return fmt.Errorf("the push was rejected: %s has commits that yours lacks; bring them in with `git pull --rebase` and try again", where)
	}
	return err
}

func lastLines(out string) string {
	const kept = 40
	lines := strings.Split(out, "\n")
	return strings.Join(lines[max(0, len(lines)-kept):], "\n")
}

func (c *Client) track(ctx context.Context, push git.Push) error {
	// Git does this itself only where the remote's refspec covers the branch: not in a single-branch or bare clone.
	if err := c.setTracking(ctx, push.Dir, push.Remote, push.Branch, push.Commit, byPush); err != nil || push.Local == "" {
		return err
	}
	return c.replaceUpstream(ctx, push.Dir, push.Local, push.Remote, push.Branch)
}

// SetUpstream has a local branch track the remote's, unless it tracks one already.
func (c *Client) SetUpstream(ctx context.Context, clone string, local task.Branch, remote task.Remote, branch task.Branch) error {
	if _, err := c.read(ctx, clone, "config", "--get", "branch."+string(local)+".merge"); !answeredNo(err) {
		return err
	}
	return c.replaceUpstream(ctx, clone, local, remote, branch)
}

func (c *Client) replaceUpstream(ctx context.Context, dir string, local task.Branch, remote task.Remote, branch task.Branch) error {
	section := "branch." + string(local)
	for _, s := range []setting{{section + ".remote", remote.Name}, {section + ".merge", heads + string(branch)}} {
		if _, err := c.runRetrying(ctx, call{dir: dir, args: []string{"config", "--local", "--replace-all", "--", s.key, s.value}}); err != nil {
			return err
		}
	}
	return nil
}

// metClash reports whether a fetch has failed on a ref whose name rules the new one out.
func metClash(err error) bool {
	return says(err, "exists; cannot create", "refname conflict", "git remote prune")
}
