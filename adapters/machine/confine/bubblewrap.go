package confine

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pablo/adapters/machine/files"
	"pablo/adapters/machine/proc"
	"pablo/core/sandbox"
)

// bubblewrap is Linux's back end. It uses no option that version 0.6 lacks.
type bubblewrap struct{}

// mostArguments is bubblewrap's own limit.
const mostArguments = 9000

func (bubblewrap) program() string { return "bwrap" }

func (bubblewrap) mounts() bool { return true }

// isolation needs no --new-session, since proc gives a process no terminal. Root would keep its capabilities.
func isolation() []string {
	args := []string{"--unshare-pid", "--unshare-ipc", "--die-with-parent", "--dev", "/dev", "--proc", "/proc", "--cap-drop", "ALL"}
	if os.Getuid() == 0 { // without this one, root could not start Codex's sandbox inside
		args = append(args, "--cap-add", "CAP_SETFCAP")
	}
	return args
}

func (bubblewrap) trial() []string {
	return slices.Concat([]string{"--ro-bind", "/", "/"}, isolation(), []string{"--", "/bin/sh", "-c", ":"})
}

func (bubblewrap) cure(failure error) string {
	restricted, _ := os.ReadFile("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
	switch {
	case errors.Is(failure, proc.ErrNotInstalled):
		return "Install the package bubblewrap, as with `sudo apt install bubblewrap`"
	case strings.HasPrefix(string(restricted), "1"):
		return "AppArmor restricts bubblewrap here: run `sudo apt install apparmor-profiles && " +
			"sudo cp /usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d/ && sudo systemctl reload apparmor`"
	}
	return "bubblewrap needs user namespaces: set the sysctl user.max_user_namespaces above 0, or have your container allow them. " +
		"On Ubuntu 24.04, load the AppArmor profile bwrap-userns-restrict"
}

func (w bubblewrap) wrap(b *Box, command proc.Command) (proc.Command, error) {
	var args []string
	for i, rule := range b.layout {
		around := b.layout[:i].At(rule.Path)
		if around.Real() && !files.Exists(rule.Path) {
			continue // the place to mount it would have to be made among the user's own files
		}
		if around.Cache() {
			if err := clearWay(around, rule.Path); err != nil {
				return command, err
			}
		}
		args = append(args, b.mount(rule)...)
	}
	for _, link := range slices.Sorted(maps.Keys(b.links)) {
		switch around := b.layout.At(link); {
		case around.Real():
		case around.Cache(): // bubblewrap would refuse the one that is left from the last run
			if err := linkInCache(around, link, b.links[link]); err != nil {
				return command, err
			}
		default:
			args = append(args, "--symlink", b.links[link], link)
		}
	}
	dir, err := filepath.Abs(command.Dir)
	if err != nil {
		return command, err
	}
	args = slices.Concat(args, isolation(), []string{"--remount-ro", "/", "--chdir", dir, "--", command.Name}, command.Args)
	if len(args) > mostArguments {
		return command, fmt.Errorf("the sandbox cannot hide or open %d paths, most of them likely secret files in the worktree. %s", len(b.layout), sandbox.OptOut)
	}
	command.Name, command.Args, command.Wrapper = w.program(), args, true
	command.Env = append(slices.Clone(command.Env), "TMPDIR=/tmp")
	return command, nil
}

func (b *Box) mount(rule sandbox.Rule) []string {
	switch {
	case rule.Access == sandbox.Write:
		return []string{"--bind", source(rule), rule.Path}
	case rule.Access == sandbox.Read:
		return []string{"--ro-bind", source(rule), rule.Path}
	case rule.Access == sandbox.Empty || files.IsFolder(rule.Path):
		return []string{"--tmpfs", rule.Path}
	}
	return []string{"--ro-bind", b.blank(), rule.Path}
}

// blank is an empty file. /dev/null would make a search fail, since devices cannot be opened through such a mount.
func (b *Box) blank() string {
	file := filepath.Join(b.private, "blank")
	if !files.Exists(file) {
		_ = os.WriteFile(file, nil, 0o400) // bubblewrap refuses to start without it
	}
	return file
}
