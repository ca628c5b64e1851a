package git

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"pablo/core/task"
	"pablo/core/text"
	"pablo/core/workflow"
)

// sealNote lies in a scratch worktree's git folder, where no confined program can write.
const sealNote = "pablo-seal"

// seal marks a scratch worktree whose files an agent may have written. From then on pablo's own git, which is
// not confined, runs nothing that is in them.
type seal struct {
	// Commit was checked out when the files were still the user's. Whatever has changed after At is not.
	Commit task.SHA  `json:"commit"`
	At     time.Time `json:"at"`
	// Trusted is a checkout of the user's, in which their filters find the scripts that they name.
	Trusted string `json:"trusted"`
	// Config overrides each setting that names a program.
	Config []string `json:"config"`

	checkout
}

// programKeys are the settings whose programs git would start at the top of the worktree, where a script's
// relative path, `npx` or `python -m` leads to the agent's files.
const programKeys = `^(filter\..*\.(clean|smudge|process)|merge\..*\.driver|diff\..*\.(textconv|command)|hook\..*\.command|gpg\.(.*\.)?(program|defaultkeycommand)|core\.fsmonitor)$`

// Seal does nothing the second time.
func (c *Client) Seal(ctx context.Context, dir, trusted string) error {
	worktree, err := c.openCheckout(ctx, dir)
	if err != nil || exists(filepath.Join(worktree.gitDir, sealNote)) {
		return err
	}
	head := worktree.note("HEAD") // a detached one needs no process
	if checkCommits(task.SHA(head)) != nil {
		head, err = c.read(ctx, dir, "rev-parse", "--verify", "HEAD")
		if err != nil {
			return err
		}
	}
	programs, err := c.settings(ctx, dir, programKeys)
	if err != nil {
		return err
	}
	s := seal{Commit: task.SHA(head), Trusted: trusted, checkout: worktree}
	for _, program := range programs {
		s.Config = append(s.Config, program.key+"="+s.defuse(program))
	}
	if err := s.stamp(); err != nil {
		return err
	}
	return s.save()
}

// stamp sets At by the disk's clock, which is coarse, and waits until that has moved on.
func (s *seal) stamp() error {
	file := filepath.Join(s.gitDir, sealNote+".new")
	for s.At = (time.Time{}); ; time.Sleep(time.Millisecond) {
		if err := os.WriteFile(file, []byte("\n"), 0o600); err != nil {
			return err
		}
		now, err := changeTime(file)
		if s.At.IsZero() {
			s.At = now
		}
		if err != nil || now.After(s.At) {
			return err
		}
	}
}

func (s seal) save() error {
	note, err := json.Marshal(s)
	if err != nil {
		return err
	}
	file := filepath.Join(s.gitDir, sealNote)
	if err := os.WriteFile(file+".new", note, 0o600); err != nil {
		return err
	}
	return os.Rename(file+".new", file)
}

func (s seal) defuse(program setting) string {
	section, _, _ := strings.Cut(program.key, ".")
	first, _, _ := strings.Cut(program.value, " ")
	first = strings.Trim(first, `"'`)
	relative := strings.Contains(first, "/") && !filepath.IsAbs(first) && first[0] != '~'
	switch {
	case program.value == "":
		return ""
	case section == "gpg" && relative:
		return s.Trusted + "/" + program.value
	case section == "gpg":
		return program.value
	case section == "diff":
		return "cat"
	case section == "hook":
		return "true"
	case section != "filter":
		return "false"
	// These look at the worktree that they are in, and run nothing from it.
	case !relative && slices.Contains([]string{"git-lfs", "git-crypt", "git-annex"}, filepath.Base(first)):
		return program.value
	}
	return `cd "$PABLO_TRUSTED" || exit; unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE; ` + program.value
}

// sealOver finds the seal of the worktree that holds dir. The outermost counts, since an agent can imitate one within.
func sealOver(dir string) (found seal, sealed bool) {
	for ; filepath.IsAbs(dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if gitDir, linked := linkedGitDir(dir); linked {
			s := seal{checkout: checkout{top: dir, gitDir: gitDir}}
			if json.Unmarshal([]byte(s.note(sealNote)), &s) == nil {
				found, sealed = s, true
			}
		}
	}
	return found, sealed
}

// guard makes a call safe if it is in a sealed worktree.
func (c *Client) guard(ctx context.Context, k call) (call, error) {
	s, sealed := sealOver(k.dir)
	if !sealed || len(k.args) == 0 || k.args[0] == "config" {
		return k, nil
	}
	if err := s.mend(); err != nil {
		return k, err
	}
	k.sealed, k.config = true, slices.Concat(k.config, s.Config, inScratch)
	path := slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(folder string) bool { return !filepath.IsAbs(folder) })
	k.env = append(slices.Clip(k.env), "PABLO_TRUSTED="+s.Trusted, "PATH="+strings.Join(path, string(filepath.ListSeparator)))
	if !s.owns(k.dir) {
		return k, s.foreign(k.dir)
	}
	// These start a git in each repository that the index names, which obeys that repository's configuration.
	if slices.Contains([]string{"add", "diff", "rebase", "status", "submodule"}, k.args[0]) && !slices.Contains(k.args, "--ignore-submodules=dirty") {
		return k, c.checkNested(ctx, s, k.dir, k.env)
	}
	return k, nil
}

func (c *Client) checkNested(ctx context.Context, s seal, dir string, env []string) error {
	out, err := c.run(ctx, call{dir: dir, env: env, args: []string{"ls-files", "-z", "--stage"}})
	for _, record := range records(out) {
		info, path, _ := strings.Cut(record, "\t")
		if nested := filepath.Join(dir, path); err == nil && (entry{info: info}).isSubmodule() && exists(filepath.Join(nested, ".git")) {
			if resolve(nested) != filepath.Join(resolve(dir), path) || !filepath.IsLocal(path) || path == "." {
				return s.foreign(nested)
			}
			err = c.checkNested(ctx, s, nested, nil)
		}
	}
	return err
}

// owns reports whether the repository in a folder, if there is one, has a configuration that no agent has written:
// it is the worktree itself, one of its submodules, or one that the setup has cloned.
func (s seal) owns(dir string) bool {
	link := filepath.Join(dir, ".git")
	info, err := os.Lstat(link)
	switch {
	case dir == s.top:
		return true
	case gone(link):
		return !isGitDir(dir)
	case err != nil:
		return false
	case info.IsDir():
		return s.predates(filepath.Join(link, "config")) && gone(filepath.Join(link, "commondir")) && gone(filepath.Join(link, "config.worktree"))
	}
	return info.Mode().IsRegular() && s.leadsToAModule(dir)
}

func (s seal) leadsToAModule(dir string) bool {
	gitDir, linked := linkedGitDir(dir)
	return linked && strings.HasPrefix(resolve(gitDir), resolve(filepath.Join(s.gitDir, "modules"))+"/")
}

func (s seal) foreign(dir string) error {
	return nestedRepository(strings.TrimPrefix(dir, s.top+"/"))
}

// predates goes by the time of a file's last change of any kind, which no program can set.
func (s seal) predates(file string) bool {
	changed, err := changeTime(file)
	return err == nil && !changed.After(s.At)
}

// mustRunNothing refuses to bring an agent's version of a filter's script, or the like, to where git would run it unasked.
func (c *Client) mustRunNothing(ctx context.Context, m movePlan) error {
	programs, err := c.settings(ctx, m.worktree, programKeys+`|^include(if\..*)?\.path$`)
	if err != nil || len(programs) == 0 {
		return err
	}
	changes := m.changes
	if m.Onto != "" {
		own, err := c.Changed(ctx, m.Clone, workflow.Tree(m.Onto), workflow.Tree(m.To))
		if err != nil {
			return err
		}
		slices.Sort(own)
		changes = slices.DeleteFunc(slices.Clone(changes), func(change difference) bool {
			_, found := slices.BinarySearch(own, change.path)
			return !found
		})
	}
	for _, program := range programs {
		words := strings.FieldsFunc(program.value, func(r rune) bool { return strings.ContainsRune(" \t\"';&|()<>=", r) })
		for _, change := range changes {
			if slices.ContainsFunc(words, func(word string) bool {
				return strings.TrimLeft(word, "./") == strings.TrimLeft(change.path, ".") || word == filepath.Join(m.worktree, change.path) ||
					word[0] == '$' && strings.HasSuffix(word, "/"+change.path)
			}) {
				return workflow.Obstaclef("it changes %s, which git would run for %s before you have read it", text.Line(change.path), program.key)
			}
		}
	}
	return nil
}
