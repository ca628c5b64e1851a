// Package notify tells the user that a task needs them: through their own command, or on their desktop.
package notify

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"pablo/adapters/machine/proc"
	"pablo/core/machine"
	"pablo/core/text"
)

const longestText = 2000

// Notifier implements machine.Notifier.
type Notifier struct {
	getenv func(string) string
	system string
	// timeout keeps a command that hangs from holding up the poll.
	timeout time.Duration
}

// New finds the desktop through getenv.
func New(getenv func(string) string) *Notifier {
	return &Notifier{getenv: getenv, system: runtime.GOOS, timeout: 10 * time.Second}
}

// Notify runs the user's command if there is one. An alert's words are never part of a script.
func (n *Notifier) Notify(ctx context.Context, settings machine.NotifySettings, alert machine.Alert) error {
	title, message := text.Cut(text.Line(alert.Title), longestText), text.Cut(text.Clean(alert.Text), longestText)
	if settings.Command == "" {
		return n.onDesktop(ctx, title, message)
	}
	err := proc.Command{
		Name: "sh", Args: []string{"-c", settings.Command}, Timeout: n.timeout,
		Env:   slices.Concat(alert.Env, []string{"PABLO_TITLE=" + title, "PABLO_MESSAGE=" + message}),
		Stdin: strings.NewReader(title + "\n" + message + "\n"),
	}.Run(ctx)
	if err != nil {
		return fmt.Errorf("notify.command failed: %w", err)
	}
	return nil
}

func (n *Notifier) onDesktop(ctx context.Context, title, message string) error {
	if n.getenv("SSH_CONNECTION") != "" && n.getenv("DISPLAY") == "" {
		return machine.ErrNoDesktop // nobody is looking at this machine's
	}
	command := n.notifySend(title, message)
	if n.system == "darwin" {
		command = osascript(title, message)
	}
	command.Timeout = n.timeout
	err := command.Run(ctx)
	if err == nil || ctx.Err() != nil {
		return err
	}
	// A server may well have the tool, and nothing that shows notifications.
	return fmt.Errorf("%w: %w", machine.ErrNoDesktop, err)
}

func (n *Notifier) notifySend(title, message string) proc.Command {
	// The body, unlike the summary, is markup, and notify-send also resolves backslashes in it.
	body := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `\`, `\\`).Replace(message)
	command := proc.Command{Name: "notify-send", Args: []string{"--app-name=pablo", "--", title, body}}
	// A timer is not always told where the session's bus is.
	if dir := n.getenv("XDG_RUNTIME_DIR"); dir != "" && n.getenv("DBUS_SESSION_BUS_ADDRESS") == "" {
		bus := filepath.Join(dir, "bus")
		if _, err := os.Stat(bus); err == nil {
			command.Env = []string{"DBUS_SESSION_BUS_ADDRESS=unix:path=" + bus}
		}
	}
	return command
}

func osascript(title, message string) proc.Command {
	return proc.Command{Name: "osascript", Args: []string{
		"-e", "on run argv",
		"-e", `display notification (item 2 of argv) with title "pablo" subtitle (item 1 of argv)`,
		"-e", "end run",
		"--", title, message,
	}}
}
