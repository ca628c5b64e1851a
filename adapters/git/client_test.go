package git_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	gitcli "pablo/adapters/git"
	"pablo/adapters/git/gittest"
	"pablo/adapters/machine/proc"
	"pablo/core/expect"
	"pablo/core/git"
)

func TestInheritedRepositoryIsIgnored(t *testing.T) {
	f := fixture{gittest.NewRepo(t), t}
	other := f.World.Repo("other")
	t.Setenv("GIT_DIR", filepath.Join(other.Clone, ".git"))
	t.Setenv("GIT_WORK_TREE", other.Clone)
	t.Setenv("GIT_INDEX_FILE", f.Path("stray-index"))
	f.Write(f.Clone, files{"new.txt": "x"})

	expect.OK(t, f.Client.CommitAll(t.Context(), f.Clone, "Add a file"))
	expect.Equal(t, f.Git(f.Clone, "log", "--format=%s"), "Add a file\nStart app")
	expect.Equal(t, exists(f.Path("stray-index")), false)
}

func TestMissingGit(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	_, err := gitcli.New(gitcli.Options{}).Branches(t.Context(), t.TempDir())
	is(t, err, proc.ErrNotInstalled)
	expect.Fails(t, err, "install git")
}

func TestLocate(t *testing.T) {
	f := setUp(t)
	worktree, lib := f.withSubmodule()
	expect.OK(t, os.Symlink(worktree, f.Path("link")))
	f.Write(worktree, files{"deep/er/file": ""})
	hidden := f.Path("layout", ".git")
	f.Git(f.Dir, "clone", "--bare", f.URL, hidden)
	f.Git(hidden, "worktree", "add", f.Path("layout", "main"), "main")

	for dir, want := range map[string]git.Location{
		f.Clone:                        {Clone: f.Clone, Worktree: f.Clone},
		filepath.Join(f.Clone, ".git"): {Clone: f.Clone},
		f.Path("link", "deep", "er"):   {Clone: f.Clone, Worktree: worktree, Folder: "deep/er"},
		lib:                            {Clone: lib, Worktree: lib},
		f.Bare:                         {Clone: f.Bare},
		filepath.Join(f.Bare, "refs"):  {Clone: f.Bare},
		f.Path("layout"):               {Clone: hidden},
		f.Path("layout", "main"):       {Clone: hidden, Worktree: f.Path("layout", "main")},
	} {
		got, err := f.Client.Locate(t.Context(), dir)
		expect.OK(t, err)
		expect.Equal(t, got, want)
	}
	for _, dir := range []string{f.Dir, f.Path("absent"), filepath.Join(f.Clone, "README.md")} {
		_, err := f.Client.Locate(t.Context(), dir)
		is(t, err, git.ErrNotARepository)
	}
}

// overSSH makes origin an ssh remote, with a script for the user's own ssh command.
func (f fixture) overSSH(script string, options gitcli.Options) *gitcli.Client {
	f.Git(f.Clone, "remote", "set-url", "origin", "git@forge.invalid:app.git")
	options.Env = append(options.Env, "GIT_ALLOW_PROTOCOL=ssh", "GIT_SSH_VARIANT=simple", "GIT_SSH_COMMAND="+f.Script(f.Path("my-ssh"), script))
	return f.client(options)
}

func TestUsersOwnSSHWorksAndCannotPrompt(t *testing.T) {
	f := setUp(t)
	client := f.overSSH(`(: </dev/tty) 2>/dev/null && echo "has a terminal" >`+f.Path("seen")+`
echo "$SSH_ASKPASS_REQUIRE $GPG_TTY $GIT_EDITOR" >>`+f.Path("seen")+`
cd `+f.Path("forge")+` && exec sh -c "$2"`, gitcli.Options{Env: []string{"SSH_ASKPASS_REQUIRE=force", "GPG_TTY=/dev/pts/1", "GIT_EDITOR=vi"}})

	tip, err := client.Fetch(t.Context(), f.Clone, f.Origin, "main")
	expect.OK(t, err)
	expect.Equal(t, tip, f.First)
	expect.Equal(t, f.Read(f.Path("seen")), "never /dev/null true\n")
}

func TestNetworkFailuresNameTheCure(t *testing.T) {
	f := setUp(t)
	for said, cure := range map[string]string{
		"git@forge.invalid: Permission denied (publickey).": "ssh-add",
		"ssh: Could not resolve hostname forge.invalid":     "check your network",
		"Host key verification failed.":                     "host's key",
		"ERROR: Repository not found.":                      "git remote -v",
	} {
		_, err := f.overSSH("echo '"+said+"' >&2; exit 255", gitcli.Options{}).Fetch(t.Context(), f.Clone, f.Origin, "main")
		expect.Fails(t, err, cure, said)
		expect.Equal(t, strings.Contains(err.Error(), "access rights"), false)
	}
	_, err := f.overSSH("sleep 60", gitcli.Options{NetworkTimeout: 200 * time.Millisecond}).RemoteBranches(t.Context(), f.Clone, f.Origin)
	expect.Fails(t, err, "did not answer within 200ms")
}

func TestOnlyAnInteractiveClientAsksForALogin(t *testing.T) {
	f := setUp(t)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("WWW-Authenticate", `Basic realm="forge"`)
		w.WriteHeader(http.StatusUnauthorized)
	}))
	defer server.Close()
	f.Git(f.Clone, "remote", "set-url", "origin", strings.Replace(server.URL, "//", "//made-up-login@", 1)+"/acme/app.git")
	askpass := f.Script(f.Path("askpass"), "touch "+f.Path("asked")+"; echo made-up")
	f.Git(f.Clone, "config", "core.askPass", askpass)

	for _, interactive := range []bool{false, true} {
		client := f.client(gitcli.Options{Interactive: interactive, Env: []string{"GIT_ALLOW_PROTOCOL=http", "no_proxy=*", "GIT_ASKPASS=" + askpass}})
		_, err := client.Fetch(t.Context(), f.Clone, f.Origin, "main")
		expect.Fails(t, err, "no valid login")
		expect.Equal(t, strings.Contains(err.Error(), "made-up"), false)
		expect.Equal(t, exists(f.Path("asked")), interactive)
	}
}
