package git

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pablo/core/task"
)

// untrustedNote is in the git folder of a worktree that holds a stranger's code. It has the settings, one to
// a line, that keep git from running any of that.
const untrustedNote = "pablo-untrusted"

// withoutPrograms lists settings that switch off all that git would run for a checkout. The hooks' folder, the
// monitor and the filters are the user's choice, but each may be a script in the checkout, or start one.
func (c *Client) withoutPrograms(ctx context.Context, clone string) ([]string, error) {
	filters, err := c.settings(ctx, clone, `^filter\..*\.(clean|smudge|process)$`)
	config := []string{noHooks, "core.fsmonitor=false", "submodule.recurse=false"}
	for _, filter := range filters {
		config = append(config, filter.key+"=", filter.key[:strings.LastIndexByte(filter.key, '.')]+".required=false")
	}
	return append(config, c.configuredHooksOff(ctx, clone)...), err
}

// addUntrusted is worktreeAdd with none of those programs.
func (c *Client) addUntrusted(ctx context.Context, k call, path string, at task.SHA) (err error) {
	k.config, err = c.withoutPrograms(ctx, k.dir)
	if err == nil {
		err = c.worktreeAdd(ctx, k, path, at)
	}
	if err != nil {
		return err
	}
	made, err := c.openCheckout(ctx, path)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(made.gitDir, untrustedNote), []byte(strings.Join(k.config, "\n")), 0o600)
}

// distrustIn is the settings for git in a folder. There are none unless that is an untrusted worktree.
func distrustIn(dir string) []string {
	gitDir, linked := linkedGitDir(dir)
	if !linked {
		return nil
	}
	return slices.Collect(strings.FieldsFuncSeq(checkout{gitDir: gitDir}.note(untrustedNote), func(r rune) bool { return r == '\n' }))
}

// Trust makes an untrusted worktree one like any other, with its submodules.
func (c *Client) Trust(ctx context.Context, worktree string) error {
	found, err := c.openCheckout(ctx, worktree)
	if err != nil {
		return err
	}
	if err := removeFiles(filepath.Join(found.gitDir, untrustedNote)); err != nil {
		return err
	}
	return c.UpdateSubmodules(ctx, worktree)
}
