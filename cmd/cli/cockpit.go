package cli

import (
	"context"

	"pablo/adapters/config"
	"pablo/adapters/machine/desk"
	"pablo/core/lookup"
	"pablo/core/query"
	"pablo/core/storage"
	"pablo/themes"
	"pablo/tui"
)

type cockpitOptions struct {
	where lookup.Where
	// banner stays on the screen, for a world that is not the user's own.
	banner string
}

func (a *app) cockpit(ctx context.Context, w *world, options cockpitOptions) error {
	waits := make(chan storage.Holder, 1)
	e := w.reportingWaits(func(holder storage.Holder) {
		select {
		case waits <- holder:
		default: // another is about to be shown
		}
	}).unattended()
	// The cockpit shows any other trouble in place, but a mistyped --project has no cure from inside it.
	if project := options.where.Project; project != "" {
		if _, err := e.Snapshot(ctx, query.Filter{Project: project}); err != nil {
			return err
		}
	}
	if a.verbose && isTerminal(a.err) {
		a.debugLog.Show(nil)
		defer a.hint("--verbose would draw over the cockpit; add `2>FILE` to keep its lines")
	}
	return tui.Run(ctx, tui.Options{
		Engine: e, Desk: desk.New(a.getenv), Preferences: w.preferences,
		Where: options.where, Banner: options.banner, Waits: waits,
		Terminal: themes.AskBackground(themes.Detect(a.out, a.getenv), a.in, a.out), Input: a.in, Output: a.out,
	})
}

// preferences are the last good ones even with an error.
func (w *world) preferences() (tui.Preferences, error) {
	settings, screen, err := w.config.Both()
	commands := list(screen.Commands, func(c config.Command) tui.Command {
		return tui.Command{Key: c.Key, Name: c.Name, Script: c.Script, Terminal: c.Terminal, At: tui.Place(c.At)}
	})
	return tui.Preferences{Settings: settings, Commands: commands, Theme: screen.Theme, ThemeAt: tui.Place(screen.ThemeAt), Keys: screen.Keys, KeysAt: places(screen.KeysAt)}, err
}

func places(configured map[string]config.Place) map[string]tui.Place {
	converted := make(map[string]tui.Place, len(configured))
	for name, place := range configured {
		converted[name] = tui.Place(place)
	}
	return converted
}
