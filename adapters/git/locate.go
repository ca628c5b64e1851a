package git

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"pablo/core/git"
)

// Locate says which repository a folder is in.
func (c *Client) Locate(ctx context.Context, dir string) (git.Location, error) {
	facts, err := c.revParse(ctx, dir, "--is-inside-work-tree", "--git-dir", "--git-common-dir")
	if err != nil {
		return git.Location{}, err
	}
	inWorktree, gitDir, commonDir := facts[0] == "true", facts[1], facts[2]

	var location git.Location
	if inWorktree {
		top, err := c.revParse(ctx, dir, "--show-toplevel")
		if err != nil {
			return git.Location{}, err
		}
		location.Worktree = resolve(top[0])
		if folder, inside := strings.CutPrefix(resolve(dir), location.Worktree+"/"); inside {
			location.Folder = folder
		}
		if gitDir == commonDir {
			location.Clone = location.Worktree
			return location, nil
		}
	}
	location.Clone, err = c.cloneOf(ctx, commonDir)
	return location, err
}

// cloneOf finds the main checkout of a git folder. Where there is none, the folder stands for it.
func (c *Client) cloneOf(ctx context.Context, commonDir string) (string, error) {
	core, err := c.settings(ctx, commonDir, `^core\.(bare|worktree)$`)
	if err != nil {
		return "", err
	}
	if checkout := valueOf(core, "core.worktree"); checkout != "" { // as in a submodule
		return resolve(under(commonDir, checkout)), nil
	}
	if filepath.Base(commonDir) == ".git" && valueOf(core, "core.bare") != "true" {
		return resolve(filepath.Dir(commonDir)), nil
	}
	return resolve(commonDir), nil
}

// commonDir is the git folder that a repository's worktrees share. The usual clone needs no process for it.
func (c *Client) commonDir(ctx context.Context, clone string) (string, error) {
	if dir := filepath.Join(clone, ".git"); isGitDir(dir) {
		return resolve(dir), nil
	}
	answers, err := c.revParse(ctx, clone, "--git-common-dir")
	if err != nil {
		return "", err
	}
	return answers[0], nil
}

// revParse gives one answer for each question, with paths absolute.
func (c *Client) revParse(ctx context.Context, dir string, questions ...string) ([]string, error) {
	if info, err := os.Stat(dir); gone(dir) || err == nil && !info.IsDir() {
		return nil, fmt.Errorf("%s is %w: there is no such folder", dir, git.ErrNotARepository)
	}
	out, err := c.run(ctx, call{
		dir:      dir,
		discover: true,
		args:     append([]string{"rev-parse", "--path-format=absolute"}, questions...),
		config:   []string{"safe.bareRepository=all"}, // rev-parse runs nothing that a repository configures
	})
	if says(err, "not a git repository", "invalid gitfile format") {
		return nil, fmt.Errorf("%s is %w", dir, git.ErrNotARepository)
	}
	if err != nil || len(questions) == 1 {
		return []string{out}, err
	}
	if answers := strings.Split(out, "\n"); len(answers) == len(questions) {
		return answers, nil
	}
	// A path holds a newline, and rev-parse has no -z.
	var answers []string
	for _, question := range questions {
		answer, err := c.revParse(ctx, dir, question)
		if err != nil {
			return nil, err
		}
		answers = append(answers, answer...)
	}
	return answers, nil
}

// checkout is the top of a worktree and its own git folder.
type checkout struct{ top, gitDir string }

// openCheckout refuses a folder that has lost its .git, for which git would answer about a repository around it.
func (c *Client) openCheckout(ctx context.Context, worktree string) (checkout, error) {
	if linked, is := linkedCheckout(worktree); is {
		return linked, nil
	}
	facts, err := c.revParse(ctx, worktree, "--show-toplevel", "--git-dir")
	if err != nil {
		return checkout{}, err
	}
	if !samePath(facts[0], worktree) {
		return checkout{}, fmt.Errorf("%s is %w of its own; if it was a worktree, run `git worktree repair`", worktree, git.ErrNotARepository)
	}
	return checkout{top: facts[0], gitDir: facts[1]}, nil
}

// linkedCheckout spares a process for the usual worktree, which names a git folder that names it in turn.
func linkedCheckout(dir string) (checkout, bool) {
	gitDir, linked := linkedGitDir(dir)
	if !linked {
		return checkout{}, false
	}
	found := checkout{top: resolve(dir), gitDir: resolve(gitDir)}
	return found, found.pointsBack() && found.note("HEAD") != "" && found.note("commondir") != ""
}

// linkedGitDir is the git folder that a .git file names. A relative one starts from where dir really is.
func linkedGitDir(dir string) (_ string, linked bool) {
	link, _ := os.ReadFile(filepath.Join(dir, ".git")) // most folders have none
	gitDir, linked := strings.CutPrefix(strings.TrimRight(string(link), "\r\n"), "gitdir: ")
	if linked && !filepath.IsAbs(gitDir) {
		gitDir = filepath.Join(resolve(dir), gitDir)
	}
	return gitDir, linked
}

// note reads a one-line file that git keeps for a worktree. It is empty if there is none.
func (w checkout) note(name string) string {
	content, _ := os.ReadFile(filepath.Join(w.gitDir, name))
	return strings.TrimSpace(string(content))
}
