package desk

import (
	"context"
	"encoding/base64"
	"fmt"
	"os"
	"strings"
)

// Copy puts text on the clipboard and names the way that it went. tmux and terminals never
// confirm that it arrived, so show the text as well.
func (d *Desk) Copy(ctx context.Context, text string) (via string, err error) {
	var ways []string
	if d.inTmux() && d.copyToTmux(ctx, text) {
		ways = append(ways, "tmux")
	}
	for _, words := range d.clipboardTools() {
		tool := withoutOutput(words...)
		tool.Stdin, tool.Timeout = strings.NewReader(text), toolTimeout
		if d.onMac() {
			tool.Env = []string{"LC_ALL=en_US.UTF-8"} // pbcopy takes its encoding from the locale
		}
		if tool.Run(ctx) == nil {
			ways = append(ways, words[0])
			break
		}
	}
	if len(ways) > 0 {
		return strings.Join(ways, " and "), nil
	}
	if err := context.Cause(ctx); err != nil {
		return "", err
	}
	if err := d.copyToTerminal(text); err != nil {
		return "", fmt.Errorf("there is no clipboard tool or terminal to copy with; install wl-copy, xclip or xsel (%w)", err)
	}
	return "the terminal", nil
}

// copyToTmux fills a buffer, which tmux hands to the terminal outside. By default it drops a program's own OSC 52.
func (d *Desk) copyToTmux(ctx context.Context, text string) bool {
	// Before 3.2 there is no -w.
	for _, args := range [][]string{{"load-buffer", "-w", "-"}, {"load-buffer", "-"}} {
		load := d.tmux(args)
		load.Stdin = strings.NewReader(text)
		if load.Run(ctx) == nil {
			return true
		}
	}
	return false
}

func (d *Desk) clipboardTools() [][]string {
	if d.overSSH() {
		return nil // they would fill the far machine's clipboard
	}
	var tools [][]string
	if d.onMac() {
		tools = append(tools, []string{"pbcopy"})
	}
	if d.getenv("WAYLAND_DISPLAY") != "" {
		tools = append(tools, []string{"wl-copy"})
	}
	if d.getenv("DISPLAY") != "" {
		tools = append(tools, []string{"xclip", "-selection", "clipboard"}, []string{"xsel", "--clipboard", "--input"})
	}
	return tools
}

func (d *Desk) copyToTerminal(text string) error {
	terminal, err := os.OpenFile(d.terminal, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer terminal.Close()
	// One write, so that it cannot be mixed with a frame.
	_, err = terminal.WriteString("\x1b]52;c;" + base64.StdEncoding.EncodeToString([]byte(text)) + "\a")
	return err
}
