package desk

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

type variables map[string]string

// newDesk has a file for a terminal, and a PATH with only sh, cat and the given scripts.
// Scripts can leave what they saw in $0.seen.
func newDesk(t *testing.T, env variables, scripts map[string]string) (d *Desk, bin string) {
	t.Helper()
	bin = t.TempDir()
	for _, name := range []string{"sh", "cat"} {
		if err := os.Symlink("/bin/"+name, filepath.Join(bin, name)); err != nil {
			t.Fatal(err)
		}
	}
	write(t, filepath.Join(bin, "tty"), "")
	for name, script := range scripts {
		write(t, filepath.Join(bin, name), "#!/bin/sh\n"+script+"\n")
	}
	t.Setenv("PATH", bin)
	d = New(func(name string) string { return env[name] })
	d.system, d.terminal = "linux", filepath.Join(bin, "tty")
	return d, bin
}

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o700); err != nil {
		t.Fatal(err)
	}
}

func read(path string) string {
	content, _ := os.ReadFile(path)
	return string(content)
}

func TestCopyTakesTheWayThatReachesTheUser(t *testing.T) {
	const keep = `cat >"$0.seen"`
	scripts := map[string]string{"tmux": `[ "$2" != -w ] && ` + keep, "wl-copy": keep, "pbcopy": keep, "xclip": "exit 1", "xsel": keep}
	for name, c := range map[string]struct {
		env         variables
		system, via string
	}{
		"wayland":            {env: variables{"WAYLAND_DISPLAY": "w", "DISPLAY": "x"}, via: "wl-copy"},
		"a tool that fails":  {env: variables{"DISPLAY": "x"}, via: "xsel"},
		"old tmux, on macOS": {env: variables{"TMUX": "t"}, system: "darwin", via: "tmux and pbcopy"},
		"tmux over ssh":      {env: variables{"TMUX": "t", "DISPLAY": "x", "SSH_TTY": "s"}, via: "tmux"},
		"ssh":                {env: variables{"SSH_CONNECTION": "s"}, system: "darwin", via: "the terminal"},
		"no desktop":         {via: "the terminal"},
	} {
		t.Run(name, func(t *testing.T) {
			d, bin := newDesk(t, c.env, scripts)
			d.system = c.system
			if via, err := d.Copy(t.Context(), "é\a"); via != c.via || err != nil {
				t.Fatalf("went by %q: %v", via, err)
			}
			for way := range strings.SplitSeq(c.via, " and ") {
				got, want := read(filepath.Join(bin, way+".seen")), "é\a"
				if way == "the terminal" {
					got, want = read(d.terminal), "\x1b]52;c;w6kH\a"
				}
				if got != want {
					t.Errorf("%s got %q", way, got)
				}
			}
		})
	}
}

func TestAToolThatStaysBehindHoldsNoPipe(t *testing.T) {
	d, _ := newDesk(t, variables{"DISPLAY": "x"}, map[string]string{"xclip": `[ ! -p /dev/fd/1 ] && [ ! -p /dev/fd/2 ]`})
	if via, err := d.Copy(t.Context(), "x"); via != "xclip" {
		t.Errorf("went by %q: %v", via, err)
	}
}

func TestCopyWithNoWayNamesTheCure(t *testing.T) {
	d, bin := newDesk(t, nil, nil)
	d.terminal = filepath.Join(bin, "gone")
	if _, err := d.Copy(t.Context(), "x"); err == nil || !strings.Contains(err.Error(), "install wl-copy") {
		t.Error(err)
	}
}

func TestEditorRunsWithItsArgumentsInTheFolder(t *testing.T) {
	const show = `printf '[%s]' "${PWD##*/}" "$@"; cat`
	for visual, want := range map[string]string{
		"":                     "[work][a b]typed",
		"my editor":            "[work][a b]typed",
		`edit --wait -c 'x y'`: "[work][--wait][-c][x y][a b]typed",
	} {
		d, bin := newDesk(t, variables{"VISUAL": visual, "EDITOR": "edit"}, map[string]string{"edit": show, "my editor": show})
		dir := filepath.Join(bin, "work")
		if err := os.Mkdir(dir, 0o700); err != nil {
			t.Fatal(err)
		}
		var out bytes.Buffer
		if err := d.Attach(dir, append(d.Editor(), "a b"), strings.NewReader("typed"), &out, &out); err != nil || out.String() != want {
			t.Errorf("%q: %q, %v", visual, out.String(), err)
		}
	}
}

func TestABareEnvironment(t *testing.T) {
	d, bin := newDesk(t, nil, nil)
	if got := append(d.Shell(), d.Editor()...); !slices.Equal(got, []string{"sh", "vi"}) {
		t.Error(got)
	}
	if opened, err := d.Window(t.Context(), "a", bin, d.Shell()); opened || err != nil {
		t.Errorf("outside tmux: %t, %v", opened, err)
	}
}

func TestBrowse(t *testing.T) {
	const address = "https://forge.test/pull/1?a=$(b)&c='d'"
	const keep = `echo "$@" >"$0.seen"`
	scripts := map[string]string{"xdg-open": keep, "mine": keep, "broken": "exit 3"}
	for name, c := range map[string]struct {
		env              variables
		address          string
		tool, want, fail string
	}{
		"desktop":         {env: variables{"DISPLAY": "x"}, address: address, tool: "xdg-open", want: address},
		"a list":          {env: variables{"BROWSER": "absent:broken:mine --tab"}, address: address, tool: "mine", want: "--tab " + address},
		"a placeholder":   {env: variables{"BROWSER": "mine '%s' --tab"}, address: address, tool: "mine", want: address + " --tab"},
		"no desktop":      {address: address, fail: "there is no desktop; open " + address},
		"a failed opener": {env: variables{"BROWSER": "broken"}, address: address, fail: "status 3"},
		"a file":          {env: variables{"DISPLAY": "x"}, address: "file:///notes.txt", fail: "not an http"},
		"an option":       {env: variables{"DISPLAY": "x"}, address: "--help", fail: "not an http"},
	} {
		t.Run(name, func(t *testing.T) {
			d, bin := newDesk(t, c.env, scripts)
			d.openerWait = time.Minute
			err := d.Browse(t.Context(), c.address)
			if (err != nil) != (c.fail != "") || err != nil && !strings.Contains(err.Error(), c.fail) {
				t.Errorf("error %v, want %q", err, c.fail)
			}
			if got := strings.TrimSpace(read(filepath.Join(bin, c.tool+".seen"))); got != c.want {
				t.Errorf("%s got %q", c.tool, got)
			}
		})
	}
}

func TestBrowseDoesNotWaitForTheBrowserToClose(t *testing.T) {
	d, bin := newDesk(t, variables{"BROWSER": "stays"}, map[string]string{"stays": `cat "$0.open"`})
	window := filepath.Join(bin, "stays.open")
	if err := syscall.Mkfifo(window, 0o600); err != nil {
		t.Fatal(err)
	}
	d.openerWait = time.Millisecond
	if err := d.Browse(t.Context(), "https://forge.test"); err != nil {
		t.Fatal(err)
	}
	write(t, window, "closed") // blocks unless the browser is still there to read it
}
