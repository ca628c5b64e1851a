// Package doctor finds, while the user is there to fix it, what would fail when pablo runs unattended.
package doctor

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"pablo/adapters/git"
	"pablo/adapters/machine/scheduler"
	"pablo/core/agent"
	"pablo/core/forge"
	"pablo/core/machine"
	"pablo/core/settings"
	"pablo/core/storage"
	"pablo/core/task"
	"pablo/core/text"
	"pablo/core/tracker"
)

// checkTimeout turns a tool that hangs into a finding.
const checkTimeout = 30 * time.Second

// Status is a finding's weight.
type Status string

// Only Failed makes the doctor fail.
const (
	OK     Status = "ok"
	Note   Status = "note"
	Failed Status = "failed"
)

// Finding is the result of one check. Unless it is OK, Detail has the cure.
type Finding struct {
	Name   string `json:"name"`
	Status Status `json:"status"`
	Detail string `json:"detail"`
}

// Account is a forge or tracker that can say who is logged in.
type Account interface {
	Login(ctx context.Context, host task.Host) (string, error)
}

// Ports are the adapters that the checks ask.
type Ports struct {
	Config    settings.Config
	Store     storage.Store
	Files     machine.Files
	Forges    map[task.Forge]forge.Forge
	ForgeAt   forge.Finder
	Trackers  map[task.Tracker]tracker.Tracker
	Harnesses map[task.Harness]agent.Harness
	Clock     func() time.Time
}

// Doctor examines one home. It changes nothing.
type Doctor struct {
	Ports Ports
	// Git must be one that never prompts.
	Git        *git.Client
	Programs   Programs
	Schedulers []scheduler.Scheduler
	StateDir   string
	// ConfigFile is where the user's settings go. It need not exist.
	ConfigFile string
	// Screen checks the theme and the keys.
	Screen func() error
	// Project narrows the examination.
	Project task.Project
}

type check func(context.Context) []Finding

// Examine runs all checks at once, and lists their findings in a fixed order.
func (d Doctor) Examine(ctx context.Context) []Finding {
	loaded, configErr := d.Ports.Config.Load()
	projects := slices.DeleteFunc(slices.Clone(loaded.Projects), func(p settings.Project) bool { return d.Project != "" && p.Name != d.Project })
	v := examination{Doctor: d, settings: loaded, projects: projects, inUse: projects}
	v.hosts = v.place(ctx, projects)
	if len(projects) == 0 {
		v.inUse, v.hosts = v.beforeAnyProject(loaded.Defaults)
	}
	checks := slices.Concat(
		limited(func(context.Context) []Finding { return v.configuration(configErr) }, v.gitVersion, v.outdated, v.store, v.saved),
		// Each forge and tracker has a deadline of its own, so a login is given as long as a poll would give it.
		v.loginChecks(),
		limited(v.projectChecks()...), limited(v.harnessChecks()...), limited(v.sandbox, v.launchers, v.timer),
	)

	results := make([][]Finding, len(checks))
	var running sync.WaitGroup
	for i, check := range checks {
		running.Go(func() { results[i] = check(ctx) })
	}
	running.Wait()
	return slices.Concat(results...)
}

// limited gives each check checkTimeout.
func limited(checks ...check) (wrapped []check) {
	cause := fmt.Errorf("no answer within %s; check the network, and that nothing waits for a passphrase", checkTimeout)
	for _, check := range checks {
		wrapped = append(wrapped, func(ctx context.Context) []Finding {
			ctx, cancel := context.WithTimeoutCause(ctx, checkTimeout, cause)
			defer cancel()
			return check(ctx)
		})
	}
	return wrapped
}

type examination struct {
	Doctor
	settings settings.Settings
	projects []settings.Project
	// inUse is the projects, or with none the defaults that the first will get.
	inUse []settings.Project
	hosts []forgeHost
}

func finding(status Status, name, format string, args ...any) Finding {
	return Finding{Name: name, Status: status, Detail: text.Line(text.MaskSecrets(fmt.Sprintf(format, args...)))}
}

// verdict is a failure with the error, or else OK with the detail.
func verdict(name string, err error, format string, args ...any) []Finding {
	if err != nil {
		return []Finding{finding(Failed, name, "%s", err)}
	}
	return []Finding{finding(OK, name, format, args...)}
}
