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

// prePush hands run the pre-push hook of a checkout, if it has one.
func (c *Client) prePush(ctx context.Context, push git.Push, run func(script, folder string) error) error {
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
	// LFS's files take a login, so PublishConfined sends them.
	script := fmt.Sprintf("echo %s | GIT_LFS_SKIP_PUSH=1 %s", shell.Quote(hookInput(push)), shell.Quote(resolve(filepath.Dir(file))+"/pre-push", push.Remote.Name, urlLogin().ReplaceAllString(url, "$1")))
	return run(script, filepath.Dir(resolve(file)))
}

// hookInput is the line from which a pre-push hook learns what is pushed.
func hookInput(push git.Push) string {
	return fmt.Sprintf("%s %[1]s %s%s %s", push.Commit, heads, push.Branch, push.Lease)
}

// PublishConfined is Publish with no hooks but pre-push, which it leaves to run.
func (c *Client) PublishConfined(ctx context.Context, push git.Push, run func(script, folder string) error) error {
	if err := c.prePush(ctx, push, run); err != nil {
		return err
	}
	c = c.withoutHooks()
	common, err := c.commonDir(ctx, push.Dir)
	if err == nil && slices.ContainsFunc(namesIn(filepath.Join(common, "lfs", "objects")), func(name string) bool { return len(name) == 2 }) {
		_, err = c.run(ctx, call{dir: push.Dir, reach: hooks, stdin: hookInput(push) + "\n", args: []string{"lfs", "pre-push", push.Remote.Name}})
	}
	if err != nil {
		return err
	}
	return c.Publish(ctx, push.Dir, push.Remote, push.Branch, push.Commit, push.Lease)
}
