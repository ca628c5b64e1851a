package git

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"pablo/core/task"
)

// CommitFile makes a commit on top of parent that replaces the content of one file, signed if the user's commits are.
// No branch moves, and no hook runs.
func (c *Client) CommitFile(ctx context.Context, clone string, parent task.SHA, path, content, message string) (task.SHA, error) {
	if err := checkCommits(parent); err != nil {
		return "", err
	}
	blob, err := c.run(ctx, call{dir: clone, stdin: content, args: []string{"hash-object", "-w", "--no-filters", "--stdin"}})
	if err != nil {
		return "", err
	}
	tree, err := c.replaceInTree(ctx, clone, string(parent), strings.Split(path, "/"), blob)
	if err != nil {
		return "", err
	}
	commit, err := c.commitAsUser(ctx, clone, parent, tree, message)
	return task.SHA(commit), err
}

// replaceInTree needs no index, so it works in a bare repository too.
func (c *Client) replaceInTree(ctx context.Context, clone, tree string, path []string, blob string) (string, error) {
	out, err := c.read(ctx, clone, "ls-tree", "-z", "--full-tree", tree)
	if err != nil {
		return "", err
	}
	entries := records(out)
	i := slices.IndexFunc(entries, func(entry string) bool { _, name, _ := strings.Cut(entry, "\t"); return name == path[0] })
	if i < 0 {
		return "", fmt.Errorf("the commit has no %s", path[0])
	}
	facts := strings.Fields(entries[i]) // mode, type, id
	switch {
	case len(path) > 1 && facts[1] == "tree":
		facts[2], err = c.replaceInTree(ctx, clone, facts[2], path[1:], blob)
	case len(path) == 1 && strings.HasPrefix(facts[0], "100"):
		facts[2] = blob
	default:
		err = fmt.Errorf("%s is no plain file", strings.Join(path, "/"))
	}
	if err != nil {
		return "", err
	}
	entries[i] = strings.Join(facts[:3], " ") + "\t" + path[0]
	return c.run(ctx, call{dir: clone, stdin: strings.Join(entries, "\x00") + "\x00", args: []string{"mktree", "-z", "--missing"}})
}

// commitAsUser signs the commit if the user's commits are signed.
func (c *Client) commitAsUser(ctx context.Context, dir string, parent task.SHA, tree, message string) (string, error) {
	signed, err := c.signs(ctx, dir)
	if err != nil {
		return "", err
	}
	args := []string{"commit-tree", "-p", string(parent), "-F", "-", tree}
	if signed {
		args = slices.Insert(args, 1, "--gpg-sign")
	}
	return c.run(ctx, call{dir: dir, config: []string{inUTF8}, stdin: strings.TrimSpace(message) + "\n", args: args})
}
