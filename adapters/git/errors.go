package git

import (
	"errors"
	"fmt"
	"strings"

	"pablo/adapters/machine/proc"
	"pablo/core/text"
)

// failure is a run of git that did not succeed, put in the user's terms.
type failure struct {
	process *proc.Error
	// hook names the hook that failed or hung.
	hook    string
	message string
}

func (f *failure) Error() string { return f.message }

func (f *failure) Unwrap() error { return f.process }

// contended is what git says when another git is changing the same thing.
var contended = []string{
	".lock': File exists", "but expected", "reference already exists", "incorrect old value",
	"cannot lock references", "could not lock config file", "shallow file has changed",
	// Another worktree is half made.
	"/commondir", "bad object worktrees/",
}

// diagnoses are tried in order, since a failure to log in also reads as a failure to connect.
var diagnoses = []struct {
	signs  []string
	advice string
}{
	{
		[]string{"No space left on device", "Disk quota exceeded", "Out of diskspace"},
		"the disk is full; free some space and try again",
	},
	{
		// Git does not pass on the system's reason for these.
		[]string{"unable to write file", "unable to write new index file", "unable to write new_index file", "couldn't write '", "failed to write new configuration file"},
		"a write failed; see whether the disk is full, and try again",
	},
	{
		[]string{"Please tell me who you are", "empty ident name", "auto-detection is disabled", "unable to auto-detect email"},
		"git does not know who you are; set user.name and user.email with `git config --global`",
	},
	{
		[]string{"failed to sign the data", "failed to write commit object"},
		"the commit could not be signed; unlock your signing key, or run the command in a terminal",
	},
	{
		[]string{"Host key verification failed"},
		"ssh does not trust the host's key; run `git fetch` in a terminal and check it",
	},
	{
		[]string{"Permission denied (", "incorrect passphrase", "agent refused operation"},
		"your ssh key is locked or not accepted; load it with `ssh-add`, or run the command in a terminal",
	},
	{
		[]string{"terminal prompts disabled", "could not read Username", "could not read Password", "Authentication failed"},
		"git has no valid login for the remote; run `git fetch` in a terminal, or set up a credential helper, as `gh auth setup-git` does for GitHub",
	},
	{
		[]string{
			"Could not resolve", "Network is unreachable", "No route to host", "Connection refused", "timed out",
			"Failed to connect", "Connection reset", "Connection closed",
		},
		"the remote cannot be reached; check your network or VPN and try again",
	},
	{
		[]string{"Repository not found", "does not appear to be a git repository", "ERROR: Permission to", "returned error: 403", "returned error: 404"},
		"the remote repository is missing or closed to you; check `git remote -v` and your access",
	},
	{
		[]string{".lock': File exists", "could not lock config file"},
		"another git is at work here; try again, or delete the lock file if none is running",
	},
	{
		[]string{"cannot lock references"},
		"another git is at work here; try again, or delete reftable/tables.list.lock in the git folder if none is running",
	},
	{
		[]string{"unknown option", "unknown switch"},
		"this git may be too old; install git 2.38 or later",
	},
}

// genericSSHAdvice is what git adds to any failure of ssh. Where the cause is known, it only misleads.
const genericSSHAdvice = "fatal: Could not read from remote repository.\n\nPlease make sure you have the correct access rights\nand the repository exists."

var missingLFS = []string{
	"git-lfs: not found", "git-lfs: command not found", "'git-lfs' was not found", "'lfs' is not a git command",
	"git-lfs: No such file", "cannot run git-lfs",
}

func explain(k call, err error, hook string) error {
	if errors.Is(err, proc.ErrNotInstalled) {
		return fmt.Errorf("%w; install git 2.38 or later", err)
	}
	process, ok := errors.AsType[*proc.Error](err)
	if !ok {
		return err
	}
	message := "git " + strings.Join(k.args[:min(1, len(k.args))], "")
	if advice := advise(k.reach, process, hook); advice != "" {
		message += ": " + advice
		if said := strings.TrimSpace(strings.Replace(process.Stderr, genericSSHAdvice, "", 1)); said != "" {
			message += "\n" + shown(said)
		}
	} else if process.Stderr != "" {
		message += ": " + shown(process.Stderr)
	} else {
		message += fmt.Sprintf(" exited with status %d", process.Code)
	}
	return &failure{process: process, hook: hook, message: message}
}

func advise(reach reach, process *proc.Error, hook string) string {
	switch {
	case text.HasAny(process.Stderr, missingLFS...):
		return "this repository needs git-lfs, which is not on PATH; install it and try again"
	case hook != "" && process.Timeout > 0:
		return fmt.Sprintf("the %s hook did not finish within %s; run it by hand to see what it waits for", hook, process.Timeout)
	case hook != "":
		return fmt.Sprintf("the %s hook failed; fix what it reports and try again", hook)
	case process.Timeout > 0 && reach == network:
		return fmt.Sprintf("the remote did not answer within %s; check your network or VPN and try again", process.Timeout)
	case process.Timeout > 0:
		return fmt.Sprintf("did not finish within %s; run it in a terminal to see what it waits for", process.Timeout)
	}
	for _, diagnosis := range diagnoses {
		if text.HasAny(process.Stderr, diagnosis.signs...) {
			return diagnosis.advice
		}
	}
	return ""
}

var urlLogin = text.Pattern(`(?i)(https?://)[^/\s]*@`)

// shown makes what git, a hook or a server said fit for the screen and the log.
func shown(said string) string {
	return text.NewMasker().Mask(urlLogin().ReplaceAllString(text.Clean(said), "$1"))
}

// says reports whether git itself, and not a hook, failed with one of the signs.
func says(err error, signs ...string) bool {
	f, ok := errors.AsType[*failure](err)
	return ok && f.hook == "" && text.HasAny(f.process.Stderr, signs...)
}

// answeredNo reports status 1, with which git's questions say no. Status 128 is a real failure.
func answeredNo(err error) bool {
	f, ok := errors.AsType[*failure](err)
	return ok && f.process.Code == 1
}

// some names the first few of a list.
func some(names []string) string {
	const few = 3
	if len(names) <= few {
		return text.Line(strings.Join(names, ", "))
	}
	return fmt.Sprintf("%s and %d more", some(names[:few]), len(names)-few)
}
