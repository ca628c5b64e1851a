package desk

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"pablo/adapters/machine/proc"
	"pablo/core/text"
)

// windowOption marks pablo's windows, since users and programs rename them.
const windowOption = "@pablo"

// windowScript runs its arguments in the folder that is the first. tmux closes a window whose program
// has ended, so after a quick failure it waits. Ctrl-C is for the program alone.
const windowScript = `trap : INT
began=$(date +%s)
cd -- "$1" && shift && "$@"
status=$?
if [ "$status" -ne 0 ] && [ $(($(date +%s) - began)) -lt 10 ]; then
	printf '\nIt exited with status %s. Press Enter to close this window.' "$status"
	read -r _
fi`

// Window shows a tmux window that runs the words in dir. One that was opened with the same name
// and dir, and is still there, is shown instead. Outside tmux it does nothing.
func (d *Desk) Window(ctx context.Context, name, dir string, words []string) (opened bool, err error) {
	if !d.inTmux() {
		return false, nil
	}
	mark := fmt.Sprintf("%.8x", sha256.Sum256([]byte(name+"\x00"+dir)))
	windows, err := d.tmux([]string{"list-windows", "-F", "#{window_id} #{" + windowOption + "}"}).Output(ctx)
	if err != nil {
		return false, fmt.Errorf("looking for the window: %w", err)
	}
	// tmux expands formats in a name, and in a folder given with -c.
	title := strings.ReplaceAll(text.Line(name), "#", "##")
	show := d.tmux(
		slices.Concat([]string{"new-window", "-n", title, "--", "env"}, d.homeVariables(), []string{"sh", "-c", windowScript, "pablo", dir}, words),
		[]string{"set-option", "-w", windowOption, mark},
	)
	for line := range strings.SplitSeq(string(windows), "\n") {
		if id, found := strings.CutSuffix(line, " "+mark); found {
			show = d.tmux([]string{"select-window", "-t", id})
		}
	}
	if err := show.Run(ctx); err != nil {
		return false, fmt.Errorf("opening a window: %w", err)
	}
	return true, nil
}

// homeVariables lead a pablo in a window to this one's home. A window otherwise has only the server's environment.
func (d *Desk) homeVariables() (set []string) {
	for _, name := range []string{"PABLO_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_DATA_HOME"} {
		if value := d.getenv(name); value != "" {
			set = append(set, name+"="+value)
		}
	}
	return set
}

// tmux runs commands, in order, on the server and session that pablo is in.
func (d *Desk) tmux(commands ...[]string) proc.Command {
	var args []string
	for _, command := range commands {
		for _, word := range command {
			if rest, ends := strings.CutSuffix(word, ";"); ends {
				word = rest + `\;` // or it would end the command
			}
			args = append(args, word)
		}
		args = append(args, ";")
	}
	return proc.Command{
		Name: "tmux", Args: args[:len(args)-1], Timeout: toolTimeout,
		Env: []string{"TMUX=" + d.getenv("TMUX"), "TMUX_PANE=" + d.getenv("TMUX_PANE")},
	}
}
