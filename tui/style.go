package tui

import (
	"cmp"
	"errors"

	"pablo/core/fault"
	"pablo/themes"
	"pablo/tui/keymap"
	"pablo/tui/view"
)

// style is the theme and the keys that the preferences ask for. With its error, each is the default.
type style struct {
	theme             *themes.Theme
	keys              keymap.Map
	themeErr, keysErr error
}

func loadStyle(p Preferences, terminal themes.Terminal) style {
	var s style
	s.theme, s.themeErr = themes.Load(cmp.Or(p.Theme, themes.Auto), terminal)
	if besidesConfig(s.themeErr) != nil {
		s.themeErr = p.ThemeAt.blame(s.themeErr)
	}
	s.keys, s.keysErr = keymap.New(bindings(actions())).With(p.Keys)
	if mistake, is := errors.AsType[*keymap.Error](s.keysErr); is {
		s.keysErr = p.KeysAt[mistake.Action].blame(mistake)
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
		m.keys = s.keys
	}
	m.troubles.style = errorText(errors.Join(s.themeErr, s.keysErr))
}
