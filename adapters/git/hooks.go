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

// prePush hands run the pre-push hooks of a checkout as one script, if it has any.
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
	if err != nil {
		return err
	}
	commands, err := c.configuredHooks(ctx, push.Dir, "pre-push")
	var programs []string
	for _, command := range commands {
		programs = append(programs, shell.Quote("sh", "-c", command+` "$@"`, "pre-push"))
	}
	folder := push.Dir
	if file != "" {
		programs, folder = append(programs, shell.Quote(resolve(filepath.Dir(file))+"/pre-push")), filepath.Dir(resolve(file))
	}
	if err != nil || programs == nil {
		return err
	}
	url, err := c.read(ctx, push.Dir, "remote", "get-url", "--push", "--", push.Remote.Name)
	if err != nil {
		return err
	}
	for i, program := range programs {
		// LFS's files take a login, so PublishConfined sends them.
		programs[i] = fmt.Sprintf("echo %s | GIT_LFS_SKIP_PUSH=1 %s %s", shell.Quote(hookInput(push)), program, shell.Quote(push.Remote.Name, urlLogin().ReplaceAllString(url, "$1")))
	}
	return run(strings.Join(programs, " && "), folder)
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
