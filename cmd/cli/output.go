package cli

import (
	"encoding/json"
	"os"
	"time"

	"golang.org/x/term"

	"pablo/core/ledger"
	"pablo/core/text"
	"pablo/themes"
	"pablo/tui/listing"
)

// printer draws for one stream in the user's theme. If the theme cannot be loaded it uses the default, so that
// errors are still shown; themeOrKeysError reports the cause.
func (a *app) printer(to *os.File) listing.Printer {
	terminal := themes.Detect(to, a.getenv)
	theme, err := themes.Load(a.themeName(), terminal)
	if err != nil {
		theme, _ = themes.Load("auto", terminal)
	}
	width, _, _ := term.GetSize(int(to.Fd()))
	return listing.New(theme, width, time.Now())
}

func (a *app) themeName() string {
	w, err := a.world()
	if err != nil {
		return "auto"
	}
	screen, _ := w.config.Screen()
	return screen.Theme
}

// themeOrKeysError is returned at the end of a command, so that a mistake in the theme or the keys is named but stops no work.
func (a *app) themeOrKeysError() error {
	w, err := a.world()
	if err != nil {
		return err
	}
	return w.checkScreen()
}

func (a *app) printError(problem string) {
	a.say(a.printer(a.err).Error(text.MaskSecrets(text.WithCure(problem))))
}

func (a *app) warn(warnings []string) {
	for _, warning := range warnings {
		a.say(a.printer(a.err).Warning(warning))
	}
}

// printOutcome prints what a command did, also if it then failed.
func (a *app) printOutcome(outcome ledger.Outcome, err error) error {
	if len(outcome.Events) > 0 {
		a.print(a.printer(a.out).Events(outcome.Events))
	}
	a.warn(outcome.Warnings)
	return err
}

func printJSON[T any](a *app, value T) error {
	a.endProgress()
	encoder := json.NewEncoder(a.out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}
