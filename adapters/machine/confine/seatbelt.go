package confine

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pablo/adapters/machine/files"
	"pablo/adapters/machine/proc"
	"pablo/core/sandbox"
)

// seatbelt is macOS's back end. It can only allow and deny, so the program gets a home of links to what it may use.
type seatbelt struct{}

func (seatbelt) program() string { return "/usr/bin/sandbox-exec" }

func (seatbelt) mounts() bool { return false }

func (seatbelt) trial() []string {
	return []string{"-p", "(version 1) (allow default)", "/usr/bin/true"}
}

func (seatbelt) cure(error) string {
	return "macOS allows no sandbox inside another, so start pablo from a terminal that is in none"
}

func (s seatbelt) wrap(b *Box, command proc.Command) (proc.Command, error) {
	home, err := b.linkHome()
	command.Env = append(slices.Clone(command.Env), "HOME="+home, "TMPDIR="+b.temporary())
	command.Name, command.Args = s.program(), slices.Concat([]string{"-p", b.profile(), command.Name}, command.Args)
	return command, err
}

// linkHome makes that home. Of the rules for one folder, the outermost gives the link, unless that is a cache.
func (b *Box) linkHome() (string, error) {
	users, home := b.resolve(os.Getenv("HOME")), filepath.Join(b.private, "home")
	if err := os.Mkdir(home, 0o700); err != nil {
		return "", err
	}
	link := func(path, target string, around sandbox.Rule) error {
		name, inside := strings.CutPrefix(path, users+"/")
		if !inside || around.Real() && around.Path != users {
			return nil
		}
		if around.Cache() {
			if err := clearWay(around, path); err != nil {
				return err
			}
		}
		return makeLink(target, filepath.Join(home, name))
	}
	for i, rule := range b.layout {
		if rule.Access >= sandbox.Read && files.Exists(source(rule)) {
			if err := link(rule.Path, source(rule), b.layout[:i].At(rule.Path)); err != nil {
				return "", err
			}
		}
	}
	for path, target := range b.links {
		if !filepath.IsAbs(target) {
			target = filepath.Join(filepath.Dir(path), target)
		}
		if inHome, inside := strings.CutPrefix(target, users+"/"); inside {
			target = filepath.Join(home, inHome)
		}
		if err := link(path, target, b.layout.At(path)); err != nil {
			return "", err
		}
	}
	return home, nil
}

// makeLink leaves what is there already.
func makeLink(target, path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	if err := os.Symlink(target, path); !os.IsExist(err) {
		return err
	}
	return nil
}

// profile relies on the last rule that matches being the one that holds.
func (b *Box) profile() string {
	lines := []string{
		"(version 1)", "(allow default)",
		// Paths can still be looked up, or nothing inside a hidden folder could be reached.
		"(deny file-read-data file-write*)", "(deny network-outbound (remote unix-socket))",
		`(allow file-read-data (literal "/") (subpath "/dev"))`,
		`(allow file-write-data (literal "/dev/null") (literal "/dev/zero") (literal "/dev/tty") (literal "/dev/ptmx") (subpath "/dev/fd"))`,
		`(allow network-outbound (remote unix-socket (path-literal "/private/var/run/mDNSResponder")))`,
		// These would have another program act for it, outside.
		"(deny appleevent-send lsopen job-creation)", "(deny signal)", "(allow signal (target same-sandbox))",
	}
	if !slices.ContainsFunc(b.policy.Harness.Settings, func(path string) bool { return filepath.Base(path) == "Keychains" }) {
		lines = append(lines, `(deny mach-lookup (global-name "com.apple.SecurityServer") (global-name "com.apple.securityd.xpc"))`)
	}
	rules := slices.Concat(b.layout, []sandbox.Rule{{Path: b.private, Access: sandbox.Write}})
	for _, rule := range b.layout {
		if rule.Cache() {
			rules = append(rules, sandbox.Rule{Path: b.resolve(rule.From), Access: rule.Access, Make: true})
		}
	}
	for _, rule := range rules {
		if rule.From == "" {
			lines = append(lines, directives(rule)...)
		}
	}
	if objects := filepath.Join(b.repository.Shared, "objects"); b.layout.At(objects).Access == sandbox.Write {
		// Objects can be added, and none changed or removed.
		lines = append(lines, fmt.Sprintf(`(deny file-write-data file-write-unlink file-write-mode (require-all (subpath %s) (require-not (regex #"/tmp_[^/]*$"))))`, quote(objects)),
			fmt.Sprintf("(deny file-write* (subpath %s))", quote(filepath.Join(objects, "info"))))
	}
	return strings.Join(lines, "\n")
}

func directives(rule sandbox.Rule) []string {
	path := quote(rule.Path)
	verb := map[bool]string{true: "allow", false: "deny"}
	lines := []string{
		fmt.Sprintf("(%s file-read-data (subpath %s))", verb[rule.Access >= sandbox.Read], path),
		fmt.Sprintf("(%s file-write* (subpath %s))", verb[rule.Access == sandbox.Write], path),
		fmt.Sprintf("(%s network-outbound (remote unix-socket (subpath %s)))", verb[rule.Access == sandbox.Write], path),
	}
	if rule.Make { // a link in its place would lead the next run elsewhere
		lines = append(lines, fmt.Sprintf("(deny file-write-unlink (literal %s))", path))
	}
	return lines
}

func quote(s string) string { return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(s) + `"` }
