package git

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"pablo/core/git"
	"pablo/core/lists"
	"pablo/core/task"
)

// publishedRefs holds, in a submodule, the branches and tags of the repository that everyone fetches it from.
const publishedRefs = "refs/pablo/published/"

// submoduleCommit is a commit of the submodule at path.
type submoduleCommit struct {
	path   string
	commit task.SHA
}

// checkSubmoduleCommits refuses a push that points a submodule at a commit that nobody else could fetch.
// Git's own check is content with any remote, as it was when last fetched.
func (c *Client) checkSubmoduleCommits(ctx context.Context, push git.Push) error {
	if !exists(filepath.Join(push.Dir, ".gitmodules")) {
		return nil
	}
	declared, err := c.declaredSubmodules(ctx, push.Dir)
	if err != nil || declared == nil {
		return err
	}
	names := map[string]string{}
	for _, s := range declared {
		names[s.value] = strings.TrimSuffix(strings.TrimPrefix(s.key, "submodule."), ".path")
	}
	paths := slices.Sorted(maps.Keys(names))
	pointers, err := c.submoduleCommitsIn(ctx, push.Dir, paths, string(push.Commit), "--not", "--remotes", "--glob="+mirrorRef(push.Remote, "*"))
	if err != nil {
		return err
	}
	if push.Lease != "" && pointers != nil { // a rebase only repeats those that are out already
		out, err := c.submoduleCommitsIn(ctx, push.Dir, paths, string(push.Commit+".."+push.Lease))
		if err != nil {
			return err
		}
		pointers = slices.DeleteFunc(pointers, func(p submoduleCommit) bool { return slices.Contains(out, p) })
	}
	for _, path := range paths {
		own := lists.Filter(pointers, func(p submoduleCommit) bool { return p.path == path })
		if len(own) == 0 {
			continue
		}
		if err := c.checkPublished(ctx, push.Dir, names[path], own); err != nil {
			return err
		}
	}
	return nil
}

// submoduleCommitsIn lists what a range of commits sets the submodules to. A merge counts where it takes neither side.
func (c *Client) submoduleCommitsIn(ctx context.Context, dir string, paths []string, revisions ...string) ([]submoduleCommit, error) {
	out, err := c.run(ctx, call{dir: dir, config: plainLog, args: slices.Concat(
		[]string{"log", "--no-notes", "--format=", "-z", "-c", "--raw", "--no-abbrev", "--no-renames", "--full-history"},
		plainPatch, revisions, []string{"--"}, literally(paths))})
	var found []submoduleCommit
	fields := records(out)
	for i := 0; i+1 < len(fields); i++ {
		// Each parent adds a colon, a mode and an id.
		record := strings.TrimSpace(fields[i])
		facts := strings.Fields(strings.TrimLeft(record, ":"))
		if parents := strings.Count(record, ":"); parents > 0 && len(facts) == 2*parents+3 {
			i++
			if facts[parents] == submoduleMode {
				found = append(found, submoduleCommit{fields[i], task.SHA(facts[2*parents+1])})
			}
		}
	}
	return found, err
}

// checkPublished asks the repository that `git submodule update` would fetch one submodule from.
func (c *Client) checkPublished(ctx context.Context, dir, name string, pointers []submoduleCommit) error {
	worktree, err := c.openCheckout(ctx, dir)
	if err != nil {
		return err
	}
	path := pointers[0].path
	module := filepath.Join(worktree.top, path, ".git") // if it was cloned in place
	if !isGitDir(module) {
		// Git notes the folder where it does not go by the name.
		noted, err := c.read(ctx, dir, "config", "--default="+filepath.Join(worktree.gitDir, "modules", name), "submodule."+name+".gitdir")
		if err != nil {
			return err
		}
		module = under(worktree.top, noted)
	}
	url, err := c.read(ctx, dir, "config", "--get", "submodule."+name+".url")
	if !isGitDir(module) || answeredNo(err) {
		return nil // it is not in use here, so none of its commits was made here
	}
	if err != nil {
		return err
	}
	_, err = c.runRetrying(ctx, call{dir: module, reach: network, env: []string{"GIT_WORK_TREE=."}, args: []string{
		"fetch", "--quiet", "--no-write-fetch-head", "--no-tags", "--prune", "--no-prune-tags", "--no-recurse-submodules", "--no-auto-maintenance",
		"--", url, "+refs/heads/*:" + publishedRefs + "heads/*", "+refs/tags/*:" + publishedRefs + "tags/*",
	}})
	if err != nil {
		return fmt.Errorf("could not see whether the submodule %s is pushed: %w", shown(path), err)
	}
	for _, p := range pointers {
		beyond, err := c.inModule(ctx, module, "rev-list", "--max-count=1", string(p.commit), "--not", "--glob="+publishedRefs+"*", "--glob="+fetchedRefs+"*", "--")
		if beyond != "" || says(err, "bad object") {
			return fmt.Errorf("the branch points the submodule %s at %s, which nobody could fetch; push that commit to %s first", shown(path), p.commit.Short(), shown(url))
		}
		if err != nil {
			return err
		}
	}
	return nil
}
