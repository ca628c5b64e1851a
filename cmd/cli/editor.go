package cli

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"pablo/adapters/machine/desk"
	"pablo/core/fault"
	"pablo/core/task"
	"pablo/themes"
	"pablo/tui/listing"
)

// scissors is git's line. Markdown has a use for lines that begin with #, so those cannot be comments.
const scissors = "# ------------------------ >8 ------------------------"

// editDraft has the user write in their editor, above the thread, and hands the text to use.
// If that fails, the file stays.
func (a *app) editDraft(thread task.ThreadView, use func(text string) error) error {
	if !a.canAsk() && a.getenv("VISUAL") == "" && a.getenv("EDITOR") == "" {
		return fault.Usagef("there is no terminal to open an editor in; give the text with -m")
	}
	start := ""
	if thread.Draft != nil {
		start = thread.Draft.Text
	}
	start += "\n\n" + scissors + "\nWrite above that line. With no text, nothing is done.\n"
	if len(thread.Comments) > 0 {
		plain, _ := themes.Load("auto", themes.Terminal{})
		thread.Draft = nil
		start += "\n" + listing.New(plain, 0, time.Now()).Threads([]task.ThreadView{thread}) + "\n"
	}
	file, err := os.CreateTemp("", "pablo-reply-*.md")
	if err != nil {
		return fmt.Errorf("making a file for the editor; check TMPDIR: %w", err)
	}
	_, err = file.WriteString(start)
	text := ""
	err = errors.Join(err, file.Close())
	if err == nil {
		text, err = a.runEditor(file.Name())
	}
	switch {
	case text == "" && err == nil:
		err = errors.New("there is no text, so nothing was done")
	case err == nil:
		err = use(text)
	}
	if err != nil && text != "" {
		return fmt.Errorf("%w\nyour text is in %s", err, file.Name())
	}
	return errors.Join(err, os.Remove(file.Name()))
}

// runEditor returns what is above the scissors, also if the editor has failed.
func (a *app) runEditor(path string) (string, error) {
	a.endProgress()
	d := desk.New(a.getenv)
	failure := d.Attach("", append(d.Editor(), path), a.in, a.err, a.err)
	if failure != nil {
		failure = fmt.Errorf("the editor failed, so nothing was done: %w", failure)
	}
	content, err := os.ReadFile(path)
	text, _, _ := strings.Cut(strings.TrimPrefix(string(content), "\ufeff"), scissors)
	if strings.TrimSpace(text) == "" {
		text = ""
	}
	return text, errors.Join(failure, err)
}
