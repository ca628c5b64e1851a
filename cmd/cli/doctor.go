package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"pablo/adapters/machine/scheduler"
	"pablo/adapters/setup/doctor"
	"pablo/core/board"
	"pablo/core/task"
	"pablo/tui/listing"
)

type doctorJSON struct {
	OK     bool             `json:"ok"`
	Checks []doctor.Finding `json:"checks"`
}

func newDoctor(a *app) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "doctor",
		Aliases: []string{"system:doctor"},
		Short:   "Find now what would fail while you are away",
		Long: `Checks the configuration, the store, each CLI that the configuration needs and its
login, that remotes answer without a prompt, the sandbox, and the timer. Each failure
comes with its cure, and makes the exit status 1. A note does not. It also says where
the debug log is.`,
		Example: "  pablo doctor",
		Args:    needs(0, 0),
		RunE:    a.withWorld(func(ctx context.Context, w *world, _ []string) error { return a.runDoctor(ctx, w, asJSON) }),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func (a *app) runDoctor(ctx context.Context, w *world, asJSON bool) error {
	if err := a.checkProject(ctx, w); err != nil {
		return err
	}
	a.progress("checking")
	examiner := doctor.Doctor{
		Ports: w.forDoctor(), Git: newGit(false), Programs: programs(), Schedulers: scheduler.All(a.getenv),
		ConfigFile: w.paths.File(), StateDir: w.paths.State, Project: task.Project(a.project), Screen: w.checkScreen,
	}
	findings := examiner.Examine(ctx)
	healthy := !slices.ContainsFunc(findings, func(f doctor.Finding) bool { return f.Status == doctor.Failed })
	if asJSON {
		if err := printJSON(a, doctorJSON{OK: healthy, Checks: findings}); err != nil {
			return err
		}
	} else {
		tones := map[doctor.Status]board.Tone{doctor.OK: board.Good, doctor.Note: board.Warning, doctor.Failed: board.Bad}
		a.print(a.printer(a.out).Checklist(list(findings, func(f doctor.Finding) listing.Item {
			return listing.Item{Tone: tones[f.Status], Name: f.Name, Detail: f.Detail}
		})))
	}
	if !healthy {
		return errReported
	}
	return nil
}

func (w *world) checkScreen() error {
	preferences, err := w.preferences()
	if err != nil {
		return err
	}
	return preferences.Check()
}

func (w *world) forDoctor() doctor.Ports {
	p := w.ports
	return doctor.Ports{Config: p.Config, Store: p.Store, Files: p.Files, Forges: p.Forges, ForgeAt: p.ForgeAt, Trackers: p.Trackers, Harnesses: p.Harnesses, Clock: p.Clock}
}
