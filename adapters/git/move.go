package git

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"

	"pablo/core/fault"
	"pablo/core/git"
	"pablo/core/text"
	"pablo/core/workflow"
)

// movePlan is a move with what git knows about it.
type movePlan struct {
	workflow.Move
	// worktree has the branch checked out, if any has.
	worktree string
	// away is where that worktree was, if its folder is gone. One that was moved with mv still follows the branch.
	away string
	// missing is set where there is no such branch, and arrived where it is at To already.
	missing, arrived bool
	changes          []difference
}

// CheckMove returns a *workflow.Obstacle if Move would.
func (c *Client) CheckMove(ctx context.Context, move workflow.Move) (string, error) {
	m, err := c.planMove(ctx, move)
	if err == nil && !move.Optional {
		err = m.mustHaveFolder()
	}
	if err == nil && m.worktree != "" && !m.arrived {
		_, err = c.checkWorktree(ctx, m)
	}
	return m.worktree, err
}

func (m movePlan) mustHaveFolder() error {
	if m.away == "" || m.arrived {
		return nil
	}
	return workflow.Obstaclef("its worktree is no longer at %s, and may have been moved; run `git worktree repair` where it is now, or `git worktree prune` if you deleted it", m.away)
}

func (c *Client) planMove(ctx context.Context, move workflow.Move) (movePlan, error) {
	m := movePlan{Move: move}
	if err := errors.Join(checkBranch(move.Branch), checkCommits(move.From, move.To)); err != nil {
		return m, err
	}
	holder, err := c.holderOf(ctx, move)
	if err != nil {
		return m, err
	}
	tip := holder.Head
	if holder.detached || tip == "" {
		tip, err = c.tip(ctx, move.Clone, heads+string(move.Branch))
	}
	m.missing, m.arrived = errors.Is(err, fault.ErrNotFound), tip == move.To && tip != move.From
	switch {
	case m.missing && move.Optional:
		return m, nil
	case m.missing:
		return m, workflow.Obstaclef("there is no longer a branch %s", move.Branch)
	case err != nil:
		return m, err
	case tip != move.From && !m.arrived:
		return m, workflow.Obstaclef("%s has moved from %s to %s meanwhile", move.Branch, move.From.Short(), tip.Short())
	}
	if holder.Missing {
		m.away = holder.Path
		return m, nil
	}
	m.worktree = holder.Path
	if m.worktree != "" && move.From != move.To {
		m.changes, err = c.differences(ctx, move.Clone, workflow.Tree(move.From), workflow.Tree(move.To))
	}
	if err == nil && move.Confined && !m.arrived && m.changes != nil {
		err = c.mustRunNothing(ctx, m)
	}
	return m, err
}

func (c *Client) holderOf(ctx context.Context, move workflow.Move) (holder registration, _ error) {
	registered, err := c.registrations(ctx, move.Clone)
	for _, r := range registered {
		switch {
		case !r.holds(move.Branch), r.Missing && !r.locked && holder.Path != "":
		case r.Missing && r.locked:
			return r, workflow.Obstaclef("its worktree %s is locked, and not there now", r.Path)
		case holder.Path != "" && !holder.Missing:
			return r, workflow.Obstaclef("%s is checked out in both %s and %s", move.Branch, holder.Path, r.Path)
		default:
			holder = r
		}
	}
	return holder, err
}

// checkWorktree also recognises a move that was cut short after the files had been written.
func (c *Client) checkWorktree(ctx context.Context, m movePlan) (written bool, _ error) {
	found, err := c.inspect(ctx, m.worktree)
	switch {
	case err != nil:
		return false, err
	case found.Operation != "":
		return false, workflow.Obstaclef("a %s is in progress in its worktree", found.Operation)
	case found.Branch != m.Branch || found.Head != m.From:
		return false, workflow.Obstaclef("its worktree has left %s meanwhile", m.From.Short())
	}
	found.Changes = slices.DeleteFunc(found.Changes, m.predatesWork)
	work := found.unsaved()
	if len(work) == 0 {
		return false, c.checkIgnoredInTheWay(ctx, m)
	}
	if len(m.changes) > 0 {
		_, err := c.read(ctx, m.worktree, "diff-index", "--cached", "--quiet", "--ignore-submodules=none", string(m.To), "--")
		if !answeredNo(err) {
			return err == nil, err
		}
	}
	if m.AroundEdits {
		return false, c.checkIgnoredInTheWay(ctx, m)
	}
	return false, workflow.Obstaclef("its worktree is dirty: %s", some(work))
}

// predatesWork reports an untracked file from before the work began, such as one that the setup has made.
func (m movePlan) predatesWork(change git.Change) bool {
	if change.Kind != git.New || slices.ContainsFunc(m.changes, func(d difference) bool { return d.path == change.Path }) {
		return false
	}
	info, err := os.Lstat(filepath.Join(m.worktree, change.Path))
	return err == nil && info.ModTime().Before(m.Since)
}

// checkIgnoredInTheWay looks for ignored files where the target has files of its own. Git would overwrite them without a word.
func (c *Client) checkIgnoredInTheWay(ctx context.Context, m movePlan) error {
	var taken []string
	for _, d := range m.changes {
		if d.oldMode != noMode && d.oldMode != submoduleMode || d.newMode == noMode || d.oldMode == d.newMode {
			continue
		}
		for place := d.path; place != "."; place = path.Dir(place) {
			if info, err := os.Lstat(filepath.Join(m.worktree, place)); err == nil && (place == d.path || !info.IsDir()) {
				if d.oldMode == submoduleMode {
					return workflow.Obstaclef("the submodule %s would be replaced by a file", text.Line(place))
				}
				taken = append(taken, place)
			}
		}
	}
	for chunk := range slices.Chunk(taken, 200) {
		out, err := c.read(ctx, m.worktree, append([]string{"ls-files", "-z", "--others", "--"}, literally(chunk)...)...)
		if err != nil || out != "" {
			return cmp.Or(err, workflow.Obstaclef("it would overwrite your untracked or ignored %s; move that away", some(records(out))))
		}
	}
	return nil
}

// Move moves a local branch and its worktree together. The branch is locked from before the last look
// at the worktree until its files are written, so a commit either comes first and wins, or fails.
func (c *Client) Move(ctx context.Context, move workflow.Move) error {
	m, err := c.planMove(ctx, move)
	if err != nil || m.missing {
		return err
	}
	if err := m.mustHaveFolder(); err != nil {
		return err
	}
	ctx, c = context.WithoutCancel(ctx), c.mover(move)
	switch {
	case m.arrived:
	case m.worktree == "":
		err = c.withBranchLocked(ctx, m, func() error { return nil })
	default:
		err = c.moveWorktree(ctx, m)
	}
	if err != nil {
		return err
	}
	return c.moveSubmodules(ctx, m)
}

// mover starts git away from the terminal: half a checkout is worse than a late answer to Ctrl-C.
func (c *Client) mover(move workflow.Move) *Client {
	options := c.options
	options.Interactive = false
	return &Client{options: options, hookless: move.Confined}
}

// moveWorktree leaves the worktree whole if it fails, or else the note by which Mend finds it.
func (c *Client) moveWorktree(ctx context.Context, m movePlan) error {
	worktree, err := c.openCheckout(ctx, m.worktree)
	if err != nil {
		return err
	}
	files, err := c.openWorktreeMove(worktree)
	if err != nil {
		return err
	}
	defer files.close()
	touched := false
	err = c.withBranchLocked(ctx, m, func() error {
		if written, err := c.checkWorktree(ctx, m); err != nil || written {
			return err
		}
		if _, err := c.runRetrying(ctx, call{dir: m.worktree, config: noStatusCaches, args: []string{"update-index", "--ignore-submodules", "--refresh"}}); err != nil && !answeredNo(err) {
			return err
		}
		if err := files.begin(m.Move); err != nil {
			return err
		}
		err := files.write(ctx, m.Move)
		if editedJustNow(err) {
			return workflow.Obstaclef("its worktree is dirty: it has edits to a file that the move would write")
		}
		touched = true
		return err
	})
	if err == nil || !touched {
		return cmp.Or(files.end(), err)
	}
	_, unmended := files.recover(ctx, m.Move)
	return errors.Join(err, unmended)
}

// withBranchLocked moves the branch if work succeeds. Should pablo die, git sees its input end and lets go.
func (c *Client) withBranchLocked(ctx context.Context, m movePlan, work func() error) error {
	input, orders, err := os.Pipe()
	if err != nil {
		return err
	}
	answers, output := io.Pipe()
	k := call{dir: cmp.Or(m.worktree, m.Clone), reach: hooks, stdout: output, config: awaitRefLocks, args: []string{
		"update-ref", "--create-reflog", "-m", "pablo: move from " + m.From.Short(), "--stdin",
	}}
	command := c.command(ctx, k)
	command.Stdin = input
	ended := make(chan error, 1)
	go func() {
		err := command.Run(ctx)
		_, _ = input.Close(), output.Close()
		ended <- err
	}()

	// A write fails only once git has ended, and its own error says why.
	_, _ = fmt.Fprintf(orders, "start\nupdate %s%s %s %s\nprepare\n", heads, m.Branch, m.To, m.From)
	var failed error
	for lines := bufio.NewScanner(answers); lines.Scan(); {
		if lines.Text() != "prepare: ok" {
			continue
		}
		failed = work()
		if failed == nil {
			_, _ = fmt.Fprintln(orders, "commit")
		}
		_ = orders.Close()
	}
	_ = orders.Close()
	if err := <-ended; err != nil && failed == nil {
		failed = explain(k, err, "")
		if says(failed, "but expected") {
			return workflow.Obstaclef("%s has moved just now", m.Branch)
		}
	}
	return failed
}

// moveSubmodules brings along those that are new, or still where the old commit had them. One that
// stayed behind would go into the user's next commit as a step back.
func (c *Client) moveSubmodules(ctx context.Context, m movePlan) error {
	var paths []string
	for _, d := range m.changes {
		if d.newMode != submoduleMode {
			continue
		}
		dir := filepath.Join(m.worktree, d.path)
		if d.oldMode != submoduleMode { // also one that was cut off between its clone and its checkout
			paths = append(paths, d.path)
		} else if exists(filepath.Join(dir, ".git")) {
			if head, err := c.read(ctx, dir, "rev-parse", "HEAD"); err == nil && head == d.oldID {
				paths = append(paths, d.path)
			}
		}
	}
	if paths == nil || len(distrustIn(m.worktree)) > 0 {
		return nil
	}
	_, err := c.runRetrying(ctx, call{dir: m.worktree, reach: hooks, args: append([]string{"submodule", "update", "--quiet", "--init", "--recursive", "--"}, literally(paths)...)})
	if says(err, "No url found") { // a repository that was committed by accident
		return nil
	}
	return err
}
