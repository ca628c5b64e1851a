package doctor

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"pablo/adapters/harness"
	"pablo/adapters/machine/proc"
	"pablo/core/agent"
	"pablo/core/english"
	"pablo/core/lists"
	"pablo/core/task"
	"pablo/core/tracker"
)

// oldestGit is the first that can try a merge without a worktree.
const oldestGit = "2.38"

func (v examination) gitVersion(ctx context.Context) []Finding {
	version, err := v.versionOf(ctx, "git")
	switch {
	case err != nil:
		err = fmt.Errorf("%w; install git %s or later", err, oldestGit)
	case older(version, oldestGit):
		err = fmt.Errorf("git %s is too old; install %s or later", version, oldestGit)
	}
	return verdict("git", err, "%s", version)
}

func (v examination) loginChecks() []check {
	login := func(name string, account Account, host task.Host) check {
		return func(ctx context.Context) []Finding {
			who, err := account.Login(ctx, host)
			return verdict(name, err, "logged in as %s", who)
		}
	}
	var checks []check
	for _, host := range v.hosts {
		if forge, can := v.Ports.Forges[host.forge].(Account); can {
			checks = append(checks, login(fmt.Sprintf("%s on %s", v.Programs.forges[host.forge].Program.Name, host.name), forge, host.name))
		}
	}
	for _, name := range v.trackers() {
		checks = append(checks, func(ctx context.Context) (findings []Finding) {
			for _, account := range v.accounts(name, v.Ports.Trackers[name]) {
				findings = append(findings, login(v.Programs.Trackers[name], account, "")(ctx)...)
			}
			return lists.Distinct(findings)
		})
	}
	return checks
}

// folderLogins is a tracker whose CLI picks its login by the folder that it runs in.
type folderLogins interface {
	LoginIn(ctx context.Context, folder string) (string, error)
}

type folderAccount struct {
	tracker folderLogins
	folder  string
}

func (a folderAccount) Login(ctx context.Context, _ task.Host) (string, error) {
	return a.tracker.LoginIn(ctx, a.folder)
}

// accounts are the logins that the projects of a tracker will use.
func (v examination) accounts(name task.Tracker, tracker tracker.Tracker) (accounts []Account) {
	switch tracker := tracker.(type) {
	case folderLogins:
		for _, project := range v.inUse {
			if project.Tracker == name {
				accounts = append(accounts, folderAccount{tracker, project.Path})
			}
		}
	case Account:
		accounts = append(accounts, tracker)
	}
	return accounts
}

// trackers are those in use that have a CLI of their own.
func (v examination) trackers() []task.Tracker {
	var names []task.Tracker
	for _, project := range v.inUse {
		if v.Programs.Trackers[project.Tracker] != "" {
			names = append(names, project.Tracker)
		}
	}
	return lists.Distinct(names)
}

// profiles are those of every agent that can run.
func (v examination) profiles() []agent.Profile {
	var profiles []agent.Profile
	for _, project := range v.inUse {
		for _, name := range slices.Sorted(maps.Keys(project.Agents.Profiles)) {
			if profile := project.Agents.Profiles[name]; v.Ports.Harnesses[profile.Harness] != nil {
				profiles = append(profiles, profile)
			}
		}
	}
	return profiles
}

func (v examination) programOf(profile agent.Profile) string {
	if profile.Harness == agent.Command && len(profile.Command) > 0 {
		return profile.Command[0]
	}
	return v.Programs.Harnesses[profile.Harness].Name
}

func (v examination) harnessChecks() []check {
	var checks []check
	seen := map[string]bool{}
	for _, profile := range v.profiles() {
		if program := v.programOf(profile); !seen[program] {
			seen[program] = true
			checks = append(checks, func(ctx context.Context) []Finding { return v.harness(ctx, profile) })
		}
	}
	return append(checks, v.analystModel)
}

func (v examination) harness(ctx context.Context, profile agent.Profile) []Finding {
	name := "harness " + string(profile.Harness)
	program, known := v.Programs.Harnesses[profile.Harness]
	if err := v.Ports.Harnesses[profile.Harness].Installed(profile); err != nil || !known {
		if others := v.installedHarnesses(); err != nil && len(others) > 0 {
			err = fmt.Errorf("%w; you have %s, so agents.harness = %q in %s would do", err, english.Some(others), others[0], v.ConfigFile)
		}
		return verdict(name, err, "%s", v.programOf(profile))
	}
	version, err := v.versionOf(ctx, program.Name)
	if err != nil {
		return []Finding{finding(Failed, name, "%v; install it again", err)}
	}
	if check := v.Programs.flagChecks[profile.Harness]; check != nil {
		err = check(ctx)
	}
	switch {
	case err != nil && !errors.Is(err, harness.ErrNoHelp):
		return []Finding{finding(Failed, name, "pablo cannot use %s %s: %v", program.Name, version, err)}
	case older(version, program.Tested):
		return []Finding{finding(Note, name, "%s is older than %s, which pablo is tested with; upgrade it if runs fail", version, program.Tested)}
	case err != nil:
		return []Finding{finding(Note, name, "%s; %v, so only a run will tell whether pablo can use it", version, err)}
	}
	return verdict(name, nil, "%s; its login is first tried by a run", version)
}

func (v examination) installedHarnesses() (names []string) {
	for _, name := range slices.Sorted(maps.Keys(v.Programs.Harnesses)) {
		if _, err := proc.Find(v.Programs.Harnesses[name].Name); err == nil {
			names = append(names, string(name))
		}
	}
	return names
}

func (v examination) analystModel(context.Context) []Finding {
	for _, project := range v.inUse {
		for _, name := range task.Analysts() {
			profile := project.Agents.Profiles[name]
			if profile.Harness != agent.NoHarness && profile.Model == project.Agents.Default.Model {
				return []Finding{finding(Note, "analysts", "they use your main model; set agents.analyst_model to a cheaper one, since they run often")}
			}
		}
	}
	return nil
}

func (v examination) launcherPrograms() []string {
	var programs []string
	for _, profile := range v.profiles() {
		if program := v.Programs.Launchers[profile.Launcher]; program != "" {
			programs = append(programs, program)
		}
	}
	return lists.Distinct(programs)
}

func (v examination) launchers(context.Context) []Finding {
	var findings []Finding
	for _, program := range v.launcherPrograms() {
		path, err := proc.Find(program)
		if err != nil {
			err = fmt.Errorf("%w, so runs fall back to headless; install it, or change agents.launcher", err)
		}
		findings = append(findings, verdict("launcher", err, "%s", path)...)
	}
	return findings
}
