// Package git works on the user's repositories through the git program.
//
// It assumes that the user's configuration has changed every default, that other processes work in
// the same repository, and that nobody is there to answer a prompt.
package git

import (
	"cmp"
	"context"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"pablo/adapters/machine/proc"
	"pablo/core/forge"
)

const (
	defaultLocalTimeout   = 2 * time.Minute
	defaultNetworkTimeout = 5 * time.Minute
	defaultHookTimeout    = 15 * time.Minute

	contendedTries = 10
	contendedPause = 40 * time.Millisecond
)

// Options says how git is run. The zero value suits an unattended process.
type Options struct {
	// Interactive lets git, ssh and gpg prompt. It is for a command typed on a terminal.
	Interactive bool
	// Env holds NAME=value pairs to add to git's environment.
	Env []string
	// Sites, if set, lists the forges that the user is logged in to, for naming the repositories of remotes.
	Sites func() []forge.Site
	// LocalTimeout is the deadline for what stays on this disk, NetworkTimeout for reading a remote,
	// and HookTimeout for what runs the user's hooks: a commit, a push, a checkout.
	LocalTimeout, NetworkTimeout, HookTimeout time.Duration
}

// Client is safe for concurrent use.
type Client struct {
	options Options
	// hookless turns the user's hooks off.
	hookless bool
}

// New starts no process.
func New(options Options) *Client {
	options.LocalTimeout = cmp.Or(options.LocalTimeout, defaultLocalTimeout)
	options.NetworkTimeout = cmp.Or(options.NetworkTimeout, defaultNetworkTimeout)
	options.HookTimeout = cmp.Or(options.HookTimeout, defaultHookTimeout)
	return &Client{options: options}
}

// Run runs any git command, and returns its output without the last newline.
func (c *Client) Run(ctx context.Context, dir string, args ...string) (string, error) {
	return c.run(ctx, call{dir: dir, args: args, reach: hooks})
}

// reach is what a call may have to wait for.
type reach int

const (
	local reach = iota
	network
	hooks
)

// call is one run of git. Its args start with the subcommand.
type call struct {
	dir   string
	args  []string
	reach reach
	// discover has git search for the repository, even if dir looks like a git folder.
	discover bool
	// sealed is set once config overrides every program of the user's.
	sealed bool
	// config holds key=value pairs that override the user's.
	config []string
	env    []string
	stdin  string
	// stdout, if set, receives the output in place of the caller.
	stdout io.Writer
}

// inherited would point git at another repository, or change what its arguments mean.
// Hooks and aliases pass them on to whatever they start.
var inherited = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX",
	"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH", "GIT_NAMESPACE",
	"GIT_SHALLOW_FILE", "GIT_GRAFT_FILE", "GIT_CONFIG", "GIT_DIFF_OPTS", "GIT_REFLOG_ACTION", "GIT_AUTHOR_DATE",
	"GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS",
}

var always = []string{
	// Messages are matched in English. LC_ALL would change the hooks' encoding too.
	"LANGUAGE=en",
	// Otherwise a look at the status takes index.lock, and the user's own commit fails.
	"GIT_OPTIONAL_LOCKS=0",
	"GIT_EDITOR=true", "GIT_SEQUENCE_EDITOR=true",
}

// noPrompts closes the ways to ask that are left to a process with no terminal.
// The ssh command is left alone, so the user's own still works.
var noPrompts = []string{
	"GIT_TERMINAL_PROMPT=0", "GIT_ASKPASS=", "GCM_INTERACTIVE=never",
	"SSH_ASKPASS=false", "SSH_ASKPASS_REQUIRE=never",
	// The gpg agent draws on whatever terminal this names, even from another session.
	"GPG_TTY=" + os.DevNull,
}

// read runs a local command.
func (c *Client) read(ctx context.Context, dir string, args ...string) (string, error) {
	return c.run(ctx, call{dir: dir, args: args})
}

// run returns the output without its last newline, also when git fails.
func (c *Client) run(ctx context.Context, k call) (string, error) {
	k, err := c.guard(ctx, k)
	if err != nil {
		return "", err
	}
	command := c.command(ctx, k)
	var trace hookTrace
	if k.reach == hooks && !slices.Contains(k.config, noHooks) {
		trace = startHookTrace()
		defer trace.remove()
		command.Env = append(command.Env, trace.env()...)
	}
	var out []byte
	if k.stdout != nil {
		err = command.Run(ctx)
	} else {
		out, err = command.Output(ctx)
	}
	if err != nil && k.reach == hooks {
		out = []byte(command.Mask(string(out)))
	}
	if err != nil {
		err = explain(k, err, trace.failedHook())
	}
	return strings.TrimSuffix(string(out), "\n"), err
}

// runRetrying runs a call that is safe to repeat, again for as long as another git is in its way.
func (c *Client) runRetrying(ctx context.Context, k call) (string, error) {
	for try := 1; ; try++ {
		out, err := c.run(ctx, k)
		if try == contendedTries || !says(err, contended...) {
			return out, err
		}
		select {
		case <-ctx.Done():
			return "", context.Cause(ctx)
		case <-time.After(rand.N(time.Duration(try) * contendedPause)):
		}
	}
}

func (c *Client) command(ctx context.Context, k call) proc.Command {
	command := proc.Command{
		Name:      "git",
		Dir:       k.dir,
		Unset:     inherited,
		Env:       slices.Concat(c.options.Env, always, k.env),
		Stdout:    k.stdout,
		Terminal:  c.options.Interactive,
		LogStderr: k.reach != hooks,
		Mask:      c.maskFor(ctx, k),
		Timeout: [...]time.Duration{
			local: c.options.LocalTimeout, network: c.options.NetworkTimeout, hooks: c.options.HookTimeout,
		}[k.reach],
	}
	if !c.options.Interactive {
		command.Env = append(command.Env, noPrompts...)
	}
	if k.stdin != "" {
		command.Stdin = strings.NewReader(k.stdin)
	}
	if !k.discover && isGitDir(k.dir) {
		// With safe.bareRepository=explicit, git uses a bare repository only when it is named.
		command.Args = []string{"--git-dir=."}
	}
	config := slices.Concat(k.config, distrustIn(k.dir))
	if c.hookless {
		config = append(config, noHooks)
	}
	if !k.sealed && k.mayRunHooks() && slices.Contains(config, noHooks) {
		config = append(config, c.configuredHooksOff(ctx, k.dir)...)
	}
	for _, pair := range config {
		command.Args = append(command.Args, "-c", pair)
	}
	command.Args = append(command.Args, k.args...)
	return command
}

func isGitDir(dir string) bool {
	has := func(name string) bool { return exists(filepath.Join(dir, name)) }
	return !has(".git") && has("HEAD") && has("objects") && has("refs")
}

// records splits output in which each record ends in a NUL.
func records(out string) []string {
	if out == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(out, "\x00"), "\x00")
}

// setting is one line of git's configuration.
type setting struct{ key, value string }

// settings lists those whose key matches, weakest first. from picks another file than the usual ones.
func (c *Client) settings(ctx context.Context, dir, keyPattern string, from ...string) ([]setting, error) {
	out, err := c.read(ctx, dir, slices.Concat([]string{"config"}, from, []string{"-z", "--get-regexp", keyPattern})...)
	if err != nil && !answeredNo(err) {
		return nil, err
	}
	var found []setting
	for _, record := range records(out) {
		key, value, _ := strings.Cut(record, "\n")
		found = append(found, setting{key, value})
	}
	return found, nil
}

// valueOf is the value that counts, or empty.
func valueOf(settings []setting, key string) string {
	for _, s := range slices.Backward(settings) {
		if s.key == key {
			return s.value
		}
	}
	return ""
}
