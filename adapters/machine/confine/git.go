package confine

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"pablo/adapters/machine/files"
	"pablo/adapters/machine/proc"
	"pablo/core/sandbox"
)

const gitTimeout = 5 * time.Minute

// git runs outside, so it is for commands that start nothing that a repository could configure.
func git(dir string, args ...string) proc.Command {
	return proc.Command{
		Name: "git", Args: slices.Concat([]string{"-c", "core.fsmonitor=false", "-c", "core.hooksPath=" + os.DevNull}, args), Dir: dir, Timeout: gitTimeout,
		Unset: []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"},
	}
}

// findRepository believes the worktree's .git, which no confined program can change.
func (b *Box) findRepository() sandbox.Repository {
	follow := func(dir, file, prefix string) string {
		content, err := os.ReadFile(filepath.Join(dir, file))
		path := strings.TrimSuffix(strings.TrimPrefix(string(content), prefix), "\n")
		if err != nil {
			return ""
		}
		if !filepath.IsAbs(path) {
			path = dir + "/" + path
		}
		return b.resolve(path)
	}
	own := b.resolve(filepath.Join(b.policy.Worktree, ".git"))
	if !files.IsFolder(own) {
		own = follow(b.policy.Worktree, ".git", "gitdir: ")
	}
	if own == "" || !files.Exists(filepath.Join(own, "HEAD")) {
		return sandbox.Repository{}
	}
	found := sandbox.Repository{Own: own, Shared: follow(own, "commondir", "")}
	if found.Shared == "" {
		found.Shared = own
	}
	objects := filepath.Join(found.Shared, "objects")
	alternates, _ := os.ReadFile(filepath.Join(objects, "info", "alternates"))
	for path := range strings.SplitSeq(string(alternates), "\n") {
		if path != "" && !filepath.IsAbs(path) {
			path = filepath.Join(objects, path)
		}
		if path != "" {
			found.Borrowed = append(found.Borrowed, path)
		}
	}
	return found
}

// prepareGit gives the program the user's settings without their logins, and a git folder of its own to write to.
func (b *Box) prepareGit(ctx context.Context, standIns map[string]string) error {
	b.repository = b.findRepository()
	settings, err := gitSettings(ctx, b.policy.Worktree)
	if err != nil {
		return err
	}
	home := os.Getenv("HOME")
	for _, setting := range settings["global"] {
		if file := strings.Replace(setting.Value, "~/", home+"/", 1); setting.Key == "core.excludesfile" || setting.Key == "core.attributesfile" {
			b.policy.Harness.Copies = append(slices.Clone(b.policy.Harness.Copies), file)
		}
	}
	if err := b.standIn(standIns, filepath.Join(home, ".gitconfig"), []byte(sandbox.GitConfig(settings["global"]))); err != nil {
		return err
	}
	if b.repository.Shared == "" || !b.backEnd.mounts() {
		return nil
	}
	private := sandbox.PrivateGit{Own: filepath.Join(b.private, "git"), Objects: filepath.Join(b.private, "objects"), Config: filepath.Join(b.private, "config")}
	b.repository.Private = private
	return errors.Join(
		b.copyOwn(),
		os.WriteFile(private.Config, []byte(sandbox.GitConfig(settings["local"])), 0o600),
		os.MkdirAll(filepath.Join(private.Objects, "info"), 0o700),
		os.WriteFile(filepath.Join(private.Objects, "info", "alternates"), []byte(strings.Join(append([]string{sandbox.RealObjects}, b.repository.Borrowed...), "\n")), 0o600),
	)
}

// gitSettings are by scope, with what their files include.
func gitSettings(ctx context.Context, dir string) (map[string][]sandbox.GitSetting, error) {
	out, err := git(dir, "config", "--list", "--show-scope", "-z").Output(ctx)
	settings := map[string][]sandbox.GitSetting{}
	for fields := strings.Split(string(out), "\x00"); len(fields) >= 2; fields = fields[2:] {
		key, value, has := strings.Cut(fields[1], "\n")
		if !has {
			value = "true"
		}
		settings[fields[0]] = append(settings[fields[0]], sandbox.GitSetting{Key: key, Value: value})
	}
	return settings, err
}

// copyOwn leaves out pablo's own notes.
func (b *Box) copyOwn() error {
	r := b.repository
	entries, err := os.ReadDir(r.Own)
	for _, entry := range entries {
		name := entry.Name()
		if name != "modules" && !strings.HasPrefix(name, "pablo-") && !strings.HasSuffix(name, ".lock") && (r.Own != r.Shared || name == "index") {
			err = errors.Join(err, copyPlain(r.Own, r.Private.Own, name, nil))
		}
	}
	return errors.Join(err, b.copyModules("modules"))
}

// copyModules copies the submodules' git folders, since builds often run `git submodule update`, which rewrites their settings.
func (b *Box) copyModules(folder string) (err error) {
	r := &b.repository
	isModule := files.IsFile(filepath.Join(r.Own, folder, "HEAD"))
	entries, _ := os.ReadDir(filepath.Join(r.Own, folder)) // most repositories have none
	for _, entry := range entries {
		switch name := filepath.Join(folder, entry.Name()); {
		case !isModule || entry.Name() == "modules":
			err = errors.Join(err, b.copyModules(name))
		case entry.Name() == "objects", entry.Name() == "lfs":
			r.Stores = append(r.Stores, filepath.Join(r.Own, name))
		case entry.Name() == "config":
			err = errors.Join(err, copyPlain(r.Own, r.Private.Own, name, func(_ string, content []byte) []byte {
				return []byte(sandbox.WithoutLogins(string(content)))
			}))
		case entry.Name() == "refs": // git needs the folder even if it is empty
			err = errors.Join(err, os.MkdirAll(filepath.Join(r.Private.Own, name), 0o700), copyPlain(r.Own, r.Private.Own, name, nil))
		case slices.Contains([]string{"HEAD", "index", "packed-refs", "reftable", "shallow", "info"}, entry.Name()), strings.HasPrefix(entry.Name(), "sharedindex."):
			err = errors.Join(err, copyPlain(r.Own, r.Private.Own, name, nil))
		}
	}
	return err
}

// copyPlain copies a file or a folder between two folders, with the times by which git tells that an index is fresh.
// It follows no link, and never leaves half a file. With edit, it copies what that returns, or nothing for nil.
func copyPlain(from, to, top string, edit func(name string, content []byte) []byte) error {
	if info, err := os.Lstat(filepath.Join(from, top)); err != nil || info.Mode()&fs.ModeSymlink != 0 {
		return nil
	}
	return fs.WalkDir(os.DirFS(from), top, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		content, err := os.ReadFile(filepath.Join(from, name))
		if edit != nil {
			content = edit(name, content)
		}
		if err != nil || content == nil {
			return err
		}
		target := filepath.Join(to, name)
		if holds(target, content, info.ModTime()) { // replacing a file waits for the disk
			return nil
		}
		next := target + ".new"
		return errors.Join(os.MkdirAll(filepath.Dir(target), 0o700), os.WriteFile(next, content, 0o600), os.Chtimes(next, info.ModTime(), info.ModTime()), os.Rename(next, target))
	})
}

func holds(file string, content []byte, modified time.Time) bool {
	info, err := os.Lstat(file)
	if err != nil || !info.Mode().IsRegular() || !info.ModTime().Equal(modified) {
		return false
	}
	held, err := os.ReadFile(file)
	return err == nil && bytes.Equal(held, content)
}

// overlook keeps git from taking a tracked file that is hidden for one that was emptied, and showing what it held.
func (b *Box) overlook(ctx context.Context, secrets []string) error {
	index := filepath.Join(b.repository.Private.Own, "index")
	if len(secrets) == 0 || b.repository.Private.Own == "" || !files.Exists(index) {
		return nil
	}
	top := b.resolve(b.policy.Worktree)
	list := git(top, append([]string{"--literal-pathspecs", "ls-files", "-z", "--"}, secrets...)...)
	tracked, err := list.Output(ctx)
	if err != nil || len(tracked) == 0 {
		return err
	}
	mark := git(top, "-c", "core.splitIndex=false", "update-index", "--assume-unchanged", "-z", "--stdin")
	mark.Stdin, mark.Env = bytes.NewReader(tracked), []string{"GIT_INDEX_FILE=" + index}
	_ = mark.Run(ctx) // it refuses a file that is in conflict, which stays hidden all the same
	return nil
}

// keepCommits carries a writer's new objects into the repository, and then its progress into the worktree's git folder.
func (b *Box) keepCommits(ctx context.Context) error {
	r := b.repository
	if b.policy.Role != sandbox.Writer || r.Private.Own == "" || r.Own == r.Shared {
		return nil
	}
	if !files.IsFile(filepath.Join(r.Private.Own, "HEAD")) {
		return nil // it has wrecked its copy, which must not pass for a rebase that has ended
	}
	if err := b.keepObjects(ctx); err != nil {
		return err
	}
	// Only pablo begins a rebase, so one of the writer's own is not left for a person to go on with.
	rebasing := files.Exists(filepath.Join(r.Own, "rebase-merge"))
	shared, _ := fs.Glob(os.DirFS(r.Private.Own), "sharedindex.*")
	var err error
	for _, name := range slices.Concat(shared, sandbox.Progress()) {
		if name != "rebase-merge" || rebasing {
			err = errors.Join(err, b.keep(name))
		}
	}
	return err
}

func (b *Box) keep(top string) error {
	own, private := b.repository.Own, b.repository.Private.Own
	if _, err := os.Lstat(filepath.Join(private, top)); err != nil && !slices.Contains([]string{"HEAD", "index", "logs", "reftable"}, top) {
		return os.RemoveAll(filepath.Join(own, top))
	}
	if top == "rebase-merge" {
		entries, _ := os.ReadDir(filepath.Join(own, top))
		for _, entry := range entries {
			if name := top + "/" + entry.Name(); !sandbox.Orders(name) && !files.Exists(filepath.Join(private, name)) {
				os.Remove(filepath.Join(own, name))
			}
		}
	}
	return copyPlain(private, own, top, func(name string, content []byte) []byte {
		switch {
		case sandbox.Orders(name):
			return nil
		case name == sandbox.TodoList:
			return append([]byte{}, sandbox.OnlyPicks(string(content))...)
		}
		return content
	})
}

// keepObjects goes through a pack, so that git works out each object's name from its content.
func (b *Box) keepObjects(ctx context.Context) error {
	objects := b.repository.Private.Objects
	if err := os.RemoveAll(filepath.Join(objects, "info")); err != nil {
		return err
	}
	if entries, err := os.ReadDir(objects); err != nil || len(entries) == 0 {
		return err
	}
	// Git would follow a link to objects that the writer could not read.
	err := filepath.WalkDir(objects, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !entry.Type().IsRegular() {
			return os.Remove(path)
		}
		return err
	})
	if err != nil {
		return err
	}
	pack, err := os.Create(filepath.Join(b.private, "pack"))
	if err != nil {
		return err
	}
	defer pack.Close()
	gitDir := "--git-dir=" + b.repository.Shared
	list := git("/", gitDir, "cat-file", "--batch-all-objects", "--batch-check=%(objectname)")
	write := git("/", gitDir, "pack-objects", "--quiet", "--stdout", "--window=0")
	read := git("/", gitDir, "unpack-objects", "-q")
	list.Env = []string{"GIT_OBJECT_DIRECTORY=" + objects}
	names, err := list.Output(ctx)
	if err != nil {
		return err
	}
	write.Env, write.Stdin, write.Stdout, read.Stdin = list.Env, bytes.NewReader(names), pack, pack
	if err := write.Run(ctx); err != nil {
		return err
	}
	if _, err := pack.Seek(0, 0); err != nil {
		return err
	}
	return read.Run(ctx)
}
