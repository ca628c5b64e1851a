package tui

import (
	"cmp"
	"errors"
	"maps"

	"pablo/core/fault"
	"pablo/themes"
	"pablo/tui/keymap"
	"pablo/tui/view"
)

// style is the theme and the keys that the preferences ask for. With its error, each is the default.
type style struct {
	theme             *themes.Theme
	keys              keymap.Map
	actions           []action
	themeErr, keysErr error
}

func loadStyle(p Preferences, terminal themes.Terminal) style {
	var s style
	s.theme, s.themeErr = themes.Load(cmp.Or(p.Theme, themes.Auto), terminal)
	if fault.BesidesConfig(s.themeErr) != nil {
		s.themeErr = p.ThemeAt.blame(s.themeErr)
	}
	// The key of a command is the user's own binding, and so wins over a default.
	rebound, commands := maps.Collect(maps.All(p.Keys)), map[string]Command{}
	s.actions = actions()
	for _, c := range p.Commands {
		a := c.action()
		s.actions, commands[a.name] = append(s.actions, a), c
		if c.Key != "" {
			rebound[a.name] = []string{c.Key}
		}
	}
	s.keys, s.keysErr = keymap.New(bindings(s.actions)).With(rebound)
	if mistake, is := errors.AsType[*keymap.Error](s.keysErr); is {
		s.keysErr = p.KeysAt[mistake.Action].blame(mistake)
		if c, own := commands[mistake.Action]; own {
			s.keysErr = c.At.blame(errors.New("commands.key: " + mistake.Problem))
		}
	}
	return s
}

func (p Place) blame(err error) error {
	return &fault.ConfigError{File: p.File, Line: p.Line, Problem: err.Error()}
}

// Check returns the mistakes in the theme and the keys, each an *fault.ConfigError.
func (p Preferences) Check() error {
	s := loadStyle(p, themes.Terminal{})
	return errors.Join(s.themeErr, s.keysErr)
}

// restyle keeps the last theme and keys that were good.
func (m *model) restyle(s style) {
	first, now := m.applied == 0, m.painter.Now
	if s.themeErr == nil || first {
		m.painter = view.NewPainter(s.theme)
		m.painter.Now, m.pane.fetch.body, m.pane.threads = now, nil, nil
	}
	if s.keysErr == nil || first {
		m.keys, m.actions = s.keys, s.actions
	}
	m.troubles.style = errorText(errors.Join(s.themeErr, s.keysErr))
}
