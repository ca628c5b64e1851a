// Package scheduler has the system run `pablo --once` every five minutes.
package scheduler

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"pablo/adapters/machine/owned"
	"pablo/adapters/machine/proc"
	"pablo/adapters/machine/shell"
	"pablo/core/text"
)

// Interval is the time between polls.
const Interval = 5 * time.Minute

// TimerVariable is set for a pablo that the timer has started.
const TimerVariable = "PABLO_TIMER"

const commandTimeout = 30 * time.Second

// Job is what the timer runs.
type Job struct {
	Program string
	// Env holds NAME=value pairs. A scheduler's own environment lacks the user's tools.
	Env []string
}

// Path is the job's PATH.
func (j Job) Path() string {
	for _, pair := range j.Env {
		if path, found := strings.CutPrefix(pair, "PATH="); found {
			return path
		}
	}
	return ""
}

// Scheduler is systemd or launchd.
type Scheduler interface {
	Name() string
	// Available reports whether it runs on this machine, for this user.
	Available(ctx context.Context) bool
	// Files are what Install writes.
	Files() []string
	// Install can be repeated.
	Install(ctx context.Context, job Job) error
	// Stop takes the timer out of the running scheduler.
	Stop(ctx context.Context) error
	// Installed reads the job back from pablo's files.
	Installed() (job Job, installed bool)
	// Active returns an error if the timer will not fire.
	Active(ctx context.Context) error
}

// All lists the schedulers that pablo knows.
func All(getenv func(string) string) []Scheduler {
	home, config := getenv("HOME"), getenv("XDG_CONFIG_HOME")
	if !filepath.IsAbs(config) { // as systemd has it
		config = filepath.Join(home, ".config")
	}
	return []Scheduler{
		systemd{dir: filepath.Join(config, "systemd", "user")},
		launchd{dir: filepath.Join(home, "Library", "LaunchAgents"), uid: os.Getuid(), pause: time.Second},
	}
}

// ThisJob is this program with this environment's settings and the named variables. No token is recorded.
func ThisJob(getenv func(string) string, variables []string) (Job, error) {
	program, err := stablePath()
	if err != nil {
		return Job{}, err
	}
	var path []string
	for _, dir := range filepath.SplitList(getenv("PATH")) {
		if filepath.IsAbs(dir) && !slices.Contains(path, dir) {
			path = append(path, dir)
		}
	}
	job := Job{Program: program, Env: []string{"PATH=" + strings.Join(path, string(filepath.ListSeparator)), TimerVariable + "=1"}}
	for _, name := range slices.Concat(settings(), variables) {
		if value := getenv(name); value != "" && recordable(name, value) && !slices.Contains(job.Env, name+"="+value) {
			job.Env = append(job.Env, name+"="+value)
		}
	}
	if i := slices.IndexFunc(append(slices.Clip(job.Env), program), func(s string) bool { return strings.ContainsAny(s, "\r\n") }); i >= 0 {
		return job, errors.New("pablo's path or environment has a line break in it, which a timer cannot hold")
	}
	return job, nil
}

// settings name the variables that all of pablo's tools go by.
func settings() []string {
	return []string{
		"PABLO_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_DATA_HOME", "GH_CONFIG_DIR", "GIT_CONFIG_GLOBAL", "GNUPGHOME", "LANG", "SSH_AUTH_SOCK",
		"HTTPS_PROXY", "https_proxy", "NO_PROXY", "no_proxy", "SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS",
	}
}

func recordable(name, value string) bool {
	switch {
	case strings.EqualFold(name, "HTTPS_PROXY"):
		return !strings.Contains(value, "@") // it holds a password
	case name == "SSH_AUTH_SOCK":
		// A socket with a random name is gone at the next login, and would hide the scheduler's own.
		random := []string{"/tmp/", "/var/folders/", "/com.apple.launchd.", "/.ssh/agent/s."}
		return !text.HasAny(value, random...)
	}
	return true
}

// stablePath prefers a link on PATH, which survives an upgrade, to the file that it points to.
func stablePath() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", fmt.Errorf("finding pablo's own program: %w", err)
	}
	onPath, _ := proc.Find("pablo")
	linked, linkErr := os.Stat(onPath)
	target, targetErr := os.Stat(self)
	if linkErr == nil && targetErr == nil && os.SameFile(linked, target) {
		return filepath.Abs(onPath)
	}
	return self, nil
}

// CronScript holds a job that is too long for a line of cron's.
func CronScript(stateDir string) string { return filepath.Join(stateDir, "cron.sh") }

// CronLine is the job for a machine with no scheduler that pablo knows. It writes the CronScript if it needs that.
func (j Job) CronLine(stateDir string) (string, error) {
	const longest = 990 // cron reads a command into 1,000 bytes
	line := func(command string) string {
		return "*/5 * * * * " + strings.ReplaceAll(command, "%", `\%`) + " >/dev/null 2>&1"
	}
	command, script := shell.Quote(slices.Concat([]string{"env"}, j.Env, []string{j.Program, "--once"})...), CronScript(stateDir)
	if len(line(command)) <= longest {
		return line(command), nil
	}
	return line(shell.Quote("sh", script)), owned.Write(script, "# "+owned.Notice+"\nexec "+command+"\n")
}

// Uninstall stops the timer and removes its files, if they are pablo's.
func Uninstall(ctx context.Context, s Scheduler) (removed []string, err error) {
	if _, installed := s.Installed(); installed && s.Available(ctx) {
		err = s.Stop(ctx)
	}
	for _, file := range s.Files() {
		gone, removeErr := owned.Remove(file)
		err = errors.Join(err, removeErr)
		if gone {
			removed = append(removed, file)
		}
	}
	return removed, err
}

func run(ctx context.Context, name string, args ...string) error {
	return proc.Command{Name: name, Args: args, Timeout: commandTimeout, LogStderr: true}.Run(ctx)
}
