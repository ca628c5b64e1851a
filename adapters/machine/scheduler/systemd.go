package scheduler

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"pablo/adapters/machine/owned"
)

const (
	serviceUnit = "pablo.service"
	timerUnit   = "pablo.timer"
)

// KillMode lets the supervisors of agents outlive the poll that launched them.
const service = `# %s
[Unit]
Description=pablo: poll the forge and the tracker once

[Service]
Type=oneshot
KillMode=process
TimeoutStartSec=30min
%sExecStart=%s --once
`

const timer = `# ` + owned.Notice + `
[Unit]
Description=pablo: poll every five minutes

[Timer]
OnCalendar=*:0/5
AccuracySec=15s
Persistent=true

[Install]
WantedBy=timers.target
`

type systemd struct{ dir string }

func systemctl(ctx context.Context, args ...string) error {
	return run(ctx, "systemctl", append([]string{"--user"}, args...)...)
}

func (systemd) Name() string { return "systemd" }

func (systemd) Available(ctx context.Context) bool { return systemctl(ctx, "show-environment") == nil }

func (s systemd) Files() []string {
	return []string{filepath.Join(s.dir, serviceUnit), filepath.Join(s.dir, timerUnit)}
}

func (s systemd) Install(ctx context.Context, job Job) error {
	var environment strings.Builder
	for _, pair := range job.Env {
		fmt.Fprintf(&environment, "Environment=%s\n", unitQuote(pair))
	}
	contents := []string{fmt.Sprintf(service, owned.Notice, &environment, execWords(job.Program)), timer}
	// Half of a pair must not be written beside someone else's other half.
	for _, file := range s.Files() {
		if _, err := owned.Read(file); err != nil {
			return err
		}
	}
	for i, file := range s.Files() {
		if err := owned.Write(file, contents[i]); err != nil {
			return err
		}
	}
	if err := systemctl(ctx, "daemon-reload"); err != nil {
		return err
	}
	err := systemctl(ctx, "enable", "--now", timerUnit)
	// systemd goes by its own XDG_CONFIG_HOME, and one that is set in a shell's profile is not that.
	if err != nil && systemctl(ctx, append([]string{"link"}, s.Files()...)...) == nil {
		err = systemctl(ctx, "enable", "--now", timerUnit)
	}
	return err
}

func (systemd) Stop(ctx context.Context) error {
	if err := systemctl(ctx, "disable", "--now", timerUnit); err != nil {
		return err
	}
	// A poll that has failed would stay on systemd's list, and a link would dangle. Mostly there is neither.
	_ = systemctl(ctx, "reset-failed", serviceUnit)
	_ = systemctl(ctx, "disable", serviceUnit)
	return nil
}

func (s systemd) Installed() (job Job, installed bool) {
	content, _ := owned.Read(s.Files()[0])
	for line := range strings.SplitSeq(content, "\n") {
		switch key, value, _ := strings.Cut(line, "="); key {
		case "Environment":
			job.Env = append(job.Env, unitUnquote(value))
		case "ExecStart":
			job.Program = programOf(strings.TrimSuffix(value, " --once"))
		}
	}
	return job, content != ""
}

func (systemd) Active(ctx context.Context) error {
	if systemctl(ctx, "is-active", "--quiet", timerUnit) != nil {
		return errors.New("systemd says that " + timerUnit + " is not active")
	}
	return nil
}

const byEnv = "/usr/bin/env "

// execWords starts a program. systemd takes a quote or a backslash only in an argument, and expands a $ only there.
func execWords(program string) string {
	if !strings.ContainsAny(program, `'"\`) {
		return unitQuote(program)
	}
	return byEnv + unitQuote(strings.ReplaceAll(program, "$", "$$"))
}

func programOf(words string) string {
	if argument, found := strings.CutPrefix(words, byEnv); found {
		words = strings.ReplaceAll(argument, "$$", "$")
	}
	return unitUnquote(words)
}

func unitQuote(s string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "%", "%%").Replace(s) + `"`
}

func unitUnquote(s string) string {
	return strings.NewReplacer(`\\`, `\`, `\"`, `"`, "%%", "%").Replace(strings.TrimSuffix(strings.TrimPrefix(s, `"`), `"`))
}
