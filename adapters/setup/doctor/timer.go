package doctor

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"pablo/adapters/machine/proc"
	"pablo/adapters/machine/scheduler"
	"pablo/core/board"
	"pablo/core/english"
	"pablo/core/lists"
	"pablo/core/task"
)

const reinstall = "run `pablo install` again"

func (v examination) timer(ctx context.Context) []Finding {
	for _, s := range v.Schedulers {
		job, installed := s.Installed()
		if !installed {
			continue
		}
		err := s.Active(ctx)
		if err != nil {
			err = fmt.Errorf("%w; %s", err, reinstall)
		}
		return slices.Concat(verdict("timer", err, "%s, every five minutes", s.Name()), v.timerTools(job), v.timerLogin(ctx), v.timerRun())
	}
	if _, ran := scheduler.ReadLastRun(v.StateDir); ran { // from cron, or since uninstalled
		return v.timerRun()
	}
	cure := "`pablo install` sets it up"
	if !slices.ContainsFunc(v.Schedulers, func(s scheduler.Scheduler) bool { return s.Available(ctx) }) {
		cure = "give cron the line that `pablo install` prints"
	}
	return []Finding{finding(Note, "timer", "not installed, so nothing is polled while no cockpit is open; %s", cure)}
}

// timerTools looks for each program on the PATH that was recorded. One that is missing here too has its own finding.
func (v examination) timerTools(job scheduler.Job) []Finding {
	const name = "timer's PATH"
	if !executable(job.Program) {
		return verdict(name, fmt.Errorf("the timer runs %s, which is gone; %s", job.Program, reinstall), "")
	}
	missing := slices.DeleteFunc(append([]string{"git"}, v.needed()...), func(program string) bool {
		_, err := proc.Find(program)
		return err != nil || filepath.IsAbs(program) ||
			slices.ContainsFunc(filepath.SplitList(job.Path()), func(dir string) bool { return executable(filepath.Join(dir, program)) })
	})
	if len(missing) > 0 {
		return verdict(name, fmt.Errorf("it lacks %s; %s", english.Some(missing), reinstall), "")
	}
	return verdict(name, nil, "has what your shell has of the tools needed")
}

func executable(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0
}

// timerLogin finds a login that exists only as a token in this shell's environment.
func (v examination) timerLogin(ctx context.Context) []Finding {
	var findings []Finding
	compare := func(here, there Account, host task.Host) {
		if here == nil || there == nil {
			return
		}
		if _, err := there.Login(ctx, host); err != nil {
			if _, shellErr := here.Login(ctx, host); shellErr == nil {
				findings = append(findings, finding(Failed, "timer's login", "the timer does not get the token in your environment: %s", err))
			}
		}
	}
	isSet := func(name string) bool { return os.Getenv(name) != "" }
	for _, host := range v.hosts {
		if f := v.Programs.forges[host.forge]; slices.ContainsFunc(f.Tokens, isSet) {
			here, _ := v.Ports.Forges[f.Name].(Account)
			there, _ := f.Open(f.Tokens).(Account)
			compare(here, there, host.name)
		}
	}
	for _, t := range v.Programs.trackers {
		if slices.Contains(v.trackers(), t.Name) && slices.ContainsFunc(t.Tokens, isSet) {
			there := v.accounts(t.Name, t.Open(t.Tokens))
			for i, here := range v.accounts(t.Name, v.Ports.Trackers[t.Name]) {
				compare(here, there[i], "")
			}
		}
	}
	return lists.Distinct(findings)
}

func (v examination) timerRun() []Finding {
	const name = "timer's last run"
	last, ran := scheduler.ReadLastRun(v.StateDir)
	age := v.Ports.Clock().Sub(last.At)
	switch {
	case !ran:
		return []Finding{finding(Note, name, "it has not run yet")}
	case age > 3*scheduler.Interval:
		return []Finding{finding(Note, name, "%s ago; unless this machine was asleep or the timer is off, %s", board.Age(age), reinstall)}
	case last.Problems != "":
		return []Finding{finding(Failed, name, "%s ago: %s", board.Age(age), last.Problems)}
	}
	return verdict(name, nil, "%s ago", board.Age(age))
}
