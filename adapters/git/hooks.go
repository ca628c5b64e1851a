package git

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pablo/adapters/machine/shell"
	"pablo/core/git"
	"pablo/core/task"
)

// withoutHooks is for an agent's work, whose files a hook may be, or may run.
func (c *Client) withoutHooks() *Client {
	without := *c
	without.hookless = true
	return &without
}

// hook finds the program that git would run in a checkout. It is empty if there is none.
func (c *Client) hook(ctx context.Context, dir, name string) (string, error) {
	folder, err := c.read(ctx, dir, "config", "--type=path", "--get", "core.hooksPath")
	if answeredNo(err) {
		folder, err = c.commonDir(ctx, dir)
		folder = filepath.Join(folder, "hooks")
	}
	return executable(filepath.Join(under(dir, folder), name)), err
}

func executable(file string) string {
	if info, err := os.Stat(file); err != nil || info.Mode()&0o100 == 0 {
		return ""
	}
	return file
}

// CommitHooks names the hooks that would check a commit of the user's in a checkout.
func (c *Client) CommitHooks(ctx context.Context, dir string) (names []string, _ error) {
	for _, name := range []string{"pre-commit", "commit-msg"} {
		file, err := c.hook(ctx, dir, name)
		if err != nil {
			return nil, err
		}
		// husky has a stub for every hook in .husky/_, and those in use beside that.
		if folder := filepath.Dir(file); file != "" && (filepath.Base(folder) != "_" || exists(filepath.Join(folder, "..", name))) {
			names = append(names, name)
		}
	}
	return names, nil
}

// PrePush hands run the pre-push hook of a checkout as a shell script, with the folder that the hook is in.
// With no such hook it does nothing.
func (c *Client) PrePush(ctx context.Context, push git.Push, run func(script, folder string) error) error {
	borrowed, giveBack, err := c.borrowHooks(ctx, push.Dir)
	if err != nil {
		return err
	}
	defer giveBack()
	file, err := c.hook(ctx, push.Dir, "pre-push")
	for _, setting := range borrowed {
		file = executable(filepath.Join(strings.TrimPrefix(setting, "core.hooksPath="), "pre-push"))
	}
	if err != nil || file == "" {
		return err
	}
	url, err := c.read(ctx, push.Dir, "remote", "get-url", "--push", "--", push.Remote.Name)
	if err != nil {
		return err
	}
	update := fmt.Sprintf("%s %[1]s %s%s %s", push.Commit, heads, push.Branch, push.Lease)
	// LFS's files take a login, so PublishChecked sends them.
	script := fmt.Sprintf("echo %s | GIT_LFS_SKIP_PUSH=1 %s", shell.Quote(update), shell.Quote(resolve(filepath.Dir(file))+"/pre-push", push.Remote.Name, urlLogin().ReplaceAllString(url, "$1")))
	return run(script, filepath.Dir(resolve(file)))
}

// PublishChecked is Publish for work whose pre-push hook has run already.
func (c *Client) PublishChecked(ctx context.Context, dir string, remote task.Remote, branch task.Branch, commit, lease task.SHA) error {
	c = c.withoutHooks()
	common, err := c.commonDir(ctx, dir)
	if err == nil && slices.ContainsFunc(namesIn(filepath.Join(common, "lfs", "objects")), func(name string) bool { return len(name) == 2 }) {
		update := fmt.Sprintf("%s %[1]s %s%s %s\n", commit, heads, branch, lease)
		_, err = c.run(ctx, call{dir: dir, reach: hooks, stdin: update, args: []string{"lfs", "pre-push", remote.Name}})
	}
	if err != nil {
		return err
	}
	return c.Publish(ctx, dir, remote, branch, commit, lease)
}
