package scheduler_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pablo/adapters/machine/scheduler"
)

func script(t *testing.T, path, body string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte("#!/bin/sh\n"+body+"\n"), 0o700); err != nil {
		t.Fatal(err)
	}
}

// awkwardJob has a program that prints its argument and what it was given as PABLO_HOME.
func awkwardJob(t *testing.T) scheduler.Job {
	t.Helper()
	program := filepath.Join(t.TempDir(), "o'brien's 100%h ${tools} & more", "pablo")
	script(t, program, `printf '%s %s' "$1" "$PABLO_HOME"`)
	return scheduler.Job{Program: program, Env: []string{"PATH=/a b/50%:/usr/bin:/bin", `PABLO_HOME=/it's "<here>" $x`}}
}

func install(t *testing.T, name string, job scheduler.Job) scheduler.Scheduler {
	t.Helper()
	home, bin := t.TempDir(), t.TempDir()
	script(t, filepath.Join(bin, "systemctl"), "")
	script(t, filepath.Join(bin, "launchctl"), "")
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	all := scheduler.All(func(variable string) string { return map[string]string{"HOME": home}[variable] })
	s := all[slices.IndexFunc(all, func(s scheduler.Scheduler) bool { return s.Name() == name })]
	if err := s.Install(t.Context(), job); err != nil {
		t.Fatal(err)
	}
	return s
}

func TestAJobReadsBackAsItWasInstalled(t *testing.T) {
	for _, name := range []string{"systemd", "launchd"} {
		t.Run(name, func(t *testing.T) {
			job := awkwardJob(t)
			got, installed := install(t, name, job).Installed()
			if !installed || got.Program != job.Program || !slices.Equal(got.Env, job.Env) {
				t.Errorf("read back %q, want %q", got, job)
			}
		})
	}
}

func TestTheCronLineRunsTheJob(t *testing.T) {
	for _, more := range []int{0, 100} {
		job := awkwardJob(t)
		job.Env[0] += strings.Repeat(":/opt/tool/bin", more)
		line, err := job.CronLine(filepath.Dir(job.Program))
		if err != nil || len(line) >= 1000 {
			t.Errorf("cron would not read all %d bytes: %v", len(line), err)
		}
		if strings.Count(line, "%") != strings.Count(line, `\%`) {
			t.Errorf("cron would end the command at a bare %%: %s", line)
		}
		command := strings.TrimSuffix(strings.TrimPrefix(strings.ReplaceAll(line, `\%`, "%"), "*/5 * * * * "), " >/dev/null 2>&1")
		if out, err := exec.Command("sh", "-c", command).CombinedOutput(); err != nil || string(out) != `--once /it's "<here>" $x` {
			t.Errorf("%v: %s", err, out)
		}
	}
}

func TestNoTokenIsRecorded(t *testing.T) {
	env := map[string]string{"PATH": "/usr/bin:.:bin:/bin", "GH_TOKEN": "made-up", "SSH_AUTH_SOCK": "/tmp/ssh-x/agent.1", "PABLO_HOME": "/p"}
	job, err := scheduler.ThisJob(func(name string) string { return env[name] }, nil)
	if want := []string{"PATH=/usr/bin:/bin", "PABLO_TIMER=1", "PABLO_HOME=/p"}; err != nil || !slices.Equal(job.Env, want) {
		t.Errorf("environment %q (%v), want %q", job.Env, err, want)
	}
}

func TestOnlyWhatLastsAndIsNoSecretIsRecorded(t *testing.T) {
	for pair, want := range map[string]bool{
		"SSH_AUTH_SOCK=/run/user/1000/keyring/ssh":                  true,
		"SSH_AUTH_SOCK=/var/run/com.apple.launchd.a1b2c3/Listeners": false,
		"SSH_AUTH_SOCK=/home/dev/.ssh/agent/s.a1b2.agent.c3d4":      false,
		"HTTPS_PROXY=http://proxy.example.com:3128":                 true,
		"https_proxy=http://dev:made-up@proxy.example.com":          false,
		"PARROT_HOME=/perch":                                        true,
		"PARROT_KEY=made-up":                                        false,
	} {
		name, value, _ := strings.Cut(pair, "=")
		job, err := scheduler.ThisJob(func(asked string) string { return map[string]string{name: value}[asked] }, []string{"PARROT_HOME"})
		if err != nil || slices.Contains(job.Env, pair) != want {
			t.Errorf("with %s the environment is %q (%v)", pair, job.Env, err)
		}
	}
}
