package git

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"pablo/core/fault"
	"pablo/core/git"
	"pablo/core/lists"
	"pablo/core/task"
	"pablo/core/workflow/rebase"
)

// byPush is what a reflog says of the user's own pushes, and pablo's.
const byPush = "update by push"

func mirrorRef(remote task.Remote, branch task.Branch) string {
	return "refs/pablo/remotes/" + remote.Name + "/" + string(branch)
}

// Mirror fetches branches into refs of pablo's own, in one go.
func (c *Client) Mirror(ctx context.Context, clone string, remote task.Remote, branches []task.Branch) error {
	var refspecs strings.Builder
	for _, branch := range branches {
		if err := checkBranch(branch); err != nil {
			return err
		}
		// Only a pattern may match nothing, and only a pattern is pruned.
		fmt.Fprintf(&refspecs, "+%s%s*:%s*\n", heads, branch, mirrorRef(remote, branch))
	}
	fetch := call{
		dir: clone, reach: network, stdin: refspecs.String(), config: []string{"core.logAllRefUpdates=always"},
		args: []string{
			"fetch", "--quiet", "--no-write-fetch-head", "--no-tags", "--prune", "--no-prune-tags", "--no-recurse-submodules",
			"--no-auto-maintenance", "--refmap=", "--stdin", "--", remote.Name,
		},
	}
	_, err := c.runRetrying(ctx, fetch)
	if !metClash(err) {
		return err
	}
	for _, branch := range branches {
		if err := c.dropClashes(ctx, clone, mirrorRef(remote, ""), mirrorRef(remote, branch)); err != nil {
			return err
		}
	}
	_, err = c.runRetrying(ctx, fetch)
	return err
}

// Mirrored maps the remote's branches to their tips as last mirrored or published.
func (c *Client) Mirrored(ctx context.Context, clone string, remote task.Remote) (map[task.Branch]task.SHA, error) {
	return c.branchesUnder(ctx, clone, mirrorRef(remote, ""))
}

// Track brings the user's tracking ref of a branch up to its mirror, as a fetch would.
func (c *Client) Track(ctx context.Context, clone string, remote task.Remote, branch task.Branch) error {
	tip, err := c.tip(ctx, clone, mirrorRef(remote, branch))
	if errors.Is(err, fault.ErrNotFound) {
		return nil
	}
	if err != nil {
		return err
	}
	return c.setTracking(ctx, clone, remote, branch, tip, "pablo: fetch")
}

// Publish replaces exactly the commit lease on the remote's branch.
func (c *Client) Publish(ctx context.Context, dir string, remote task.Remote, branch task.Branch, commit, lease task.SHA) error {
	if err := checkCommits(lease); err != nil {
		return err
	}
	if err := c.Push(ctx, git.Push{Dir: dir, Remote: remote, Branch: branch, Commit: commit, Lease: lease}); err != nil {
		return err
	}
	return c.setRef(ctx, dir, mirrorRef(remote, branch), commit, byPush)
}

// Keep points a ref at a commit.
func (c *Client) Keep(ctx context.Context, clone, ref string, commit task.SHA) error {
	if strings.HasPrefix(ref, heads) { // a branch may be someone's, so it is only ever made
		return c.createRef(ctx, clone, ref, commit, "pablo: keep work")
	}
	return c.setRef(ctx, clone, ref, commit, "pablo: keep")
}

func (c *Client) setRef(ctx context.Context, dir, ref string, commit task.SHA, why string) error {
	if err := checkCommits(commit); err != nil {
		return err
	}
	_, err := c.runRetrying(ctx, call{dir: dir, args: []string{"update-ref", "--no-deref", "--create-reflog", "-m", why, ref, string(commit)}})
	return err
}

// Forget deletes the refs at or under a prefix, and the mirror of a branch.
func (c *Client) Forget(ctx context.Context, clone, prefix string, remote task.Remote, branch task.Branch) error {
	refs, err := c.refs(ctx, clone, prefix)
	if err != nil {
		return err
	}
	script := ""
	if remote.Name != "" && checkBranch(branch) == nil {
		script = "delete " + mirrorRef(remote, branch) + "\n"
	}
	for ref := range refs {
		script += "delete " + ref + "\n"
	}
	_, err = c.runRetrying(ctx, call{dir: clone, stdin: script, args: []string{"update-ref", "--no-deref", "--stdin"}})
	return err
}

// Dropped lists the commits that a base once had, and that tip has not.
func (c *Client) Dropped(ctx context.Context, clone string, tip task.SHA, past rebase.BaseHistory) ([]task.SHA, error) {
	names := []string{mirrorRef(past.Remote, past.Branch), trackingRef(past.Remote, past.Branch)}
	if past.Local != "" {
		names = append(names, heads+string(past.Local))
	}
	held, pushed, err := c.pastTips(ctx, clone, names)
	if err != nil {
		return nil, err
	}
	once := lists.Filter(append(held, past.Head), func(commit task.SHA) bool {
		return commit != tip && checkCommits(commit) == nil && (past.Mine || !slices.Contains(pushed, commit))
	})
	return c.revisions(ctx, clone, once, []task.SHA{tip})
}

// pastTips lists where refs, which need not exist, are and lately were, and which of that came by a push from here.
func (c *Client) pastTips(ctx context.Context, clone string, names []string) (held, pushed []task.SHA, _ error) {
	out, err := c.read(ctx, clone, append([]string{"for-each-ref", "--format=%(objectname) %(refname)"}, names...)...)
	if err != nil {
		return nil, nil, err
	}
	var existing []string
	for line := range strings.SplitSeq(out, "\n") {
		if tip, ref, _ := strings.Cut(line, " "); slices.Contains(names, ref) {
			held, existing = append(held, task.SHA(tip)), append(existing, ref)
		}
	}
	if existing == nil {
		return nil, nil, nil
	}
	out, err = c.read(ctx, clone, slices.Concat(
		[]string{"log", "--walk-reflogs", "--no-show-signature", "--no-color", "--max-count=1000", "--format=%H %gs"}, existing, []string{"--"})...)
	for line := range strings.SplitSeq(out, "\n") {
		commit, why, _ := strings.Cut(line, " ")
		held = append(held, task.SHA(commit))
		if why == byPush {
			pushed = append(pushed, task.SHA(commit))
		}
	}
	return held, pushed, err
}
