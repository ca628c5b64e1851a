package doctor

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"pablo/adapters/catalog"
	"pablo/adapters/machine/proc"
	"pablo/core/agent"
	"pablo/core/lists"
	"pablo/core/task"
)

// Programs are the CLIs behind the adapters' names.
type Programs struct {
	Trackers  map[task.Tracker]string
	Harnesses map[task.Harness]Program
	Launchers map[agent.Launcher]string

	// described has each of them by its own name.
	described  map[string]catalog.Program
	forges     map[task.Forge]catalog.Forge
	trackers   []catalog.Tracker
	flagChecks map[task.Harness]func(context.Context) error
}

// Program is a CLI and the version that pablo is tested with.
type Program struct{ Name, Tested string }

// ProgramsOf lists the adapters that have a CLI of their own.
func ProgramsOf(adapters catalog.Catalog) Programs {
	p := Programs{
		Trackers: map[task.Tracker]string{}, Harnesses: map[task.Harness]Program{}, Launchers: map[agent.Launcher]string{},
		described: map[string]catalog.Program{}, forges: map[task.Forge]catalog.Forge{}, flagChecks: map[task.Harness]func(context.Context) error{},
	}
	for _, f := range adapters.Forges {
		p.forges[f.Name], p.described[f.Program.Name] = f, f.Program
	}
	for _, t := range adapters.Trackers {
		if name := t.Program.Name; name != "" {
			p.Trackers[t.Name], p.described[name], p.trackers = name, t.Program, append(p.trackers, t)
		}
	}
	for _, h := range adapters.Harnesses {
		if name := h.Program.Name; name != "" {
			p.Harnesses[h.Name], p.described[name] = Program{Name: name, Tested: h.Program.Tested}, h.Program
			p.flagChecks[h.Name] = h.Check
		}
	}
	for _, l := range adapters.Launchers {
		if name := l.Program.Name; name != "" {
			p.Launchers[l.Name], p.described[name] = name, l.Program
		}
	}
	return p
}

// needed are the programs that the configuration will have pablo run, beside git.
func (v examination) needed() []string {
	var needed []string
	for _, project := range v.inUse {
		needed = append(needed, v.Programs.forges[project.Forge].Program.Name)
	}
	needed = append(needed, v.launcherPrograms()...)
	for _, tracker := range v.trackers() {
		needed = append(needed, v.Programs.Trackers[tracker])
	}
	for _, profile := range v.profiles() {
		needed = append(needed, v.programOf(profile))
	}
	return lists.Distinct(needed)
}

// outdated finds the programs that lack something that pablo uses. One that does not run has its own finding.
func (v examination) outdated(ctx context.Context) []Finding {
	var findings []Finding
	for _, name := range v.needed() {
		if oldest := v.Programs.described[name].Oldest; oldest != "" {
			if version, _ := v.versionOf(ctx, name); older(version, oldest) {
				findings = append(findings, finding(Failed, name, "%s %s is too old; install %s or later", name, version, oldest))
			}
		}
	}
	return findings
}

func (v examination) versionOf(ctx context.Context, program string) (string, error) {
	flag := cmp.Or(v.Programs.described[program].VersionFlag, "--version")
	out, err := proc.Command{Name: program, Args: []string{flag}, Dir: "/"}.Output(ctx)
	return regexp.MustCompile(`\d+(\.\d+)+`).FindString(string(out)), err
}

// older compares two versions by the parts that the second has.
func older(version, than string) bool {
	parts := func(v string) (numbers []int) {
		for part := range strings.SplitSeq(v, ".") {
			n, _ := strconv.Atoi(part)
			numbers = append(numbers, n)
		}
		return numbers
	}
	return version != "" && slices.Compare(parts(version), parts(than)) < 0
}
