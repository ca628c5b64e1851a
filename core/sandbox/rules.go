package sandbox

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// Access is what a program may do with a path, and with all below it that has no rule of its own.
type Access int

// The kinds of access.
const (
	Hidden Access = iota
	// Empty is a folder that begins empty, can be written to, and is thrown away.
	Empty
	Read
	Write
)

// Rule gives one path its access.
type Rule struct {
	Path   string
	Access Access
	// From, if set, is what appears at Path in place of what is really there.
	From string
	// Make is set for a folder that the back end makes if it is missing. Any other missing path is passed over.
	Make bool
}

// Machine is what a back end has found, and has made for one program.
type Machine struct {
	Getenv func(string) string
	// Temporary is the program's private temporary folder.
	Temporary string
	// Tools are the folders on PATH and the harness's programs and settings, with the installations that they belong to.
	Tools []string
	// StandIns maps files to the copies that the program gets in their place.
	StandIns map[string]string
	// Secrets are the secret files in the worktree.
	Secrets []string
	// Repository is zero for a worktree that is none.
	Repository Repository
}

// Rules lists what the program can reach. All else is hidden. Of two rules for one path, the later holds.
func (p Policy) Rules(m Machine) []Rule {
	home := m.Getenv("HOME")
	rules := slices.Concat(
		each(Read, system()...), each(Read, m.Tools...), each(Read, toolchains(m.Getenv)...),
		each(Hidden, rehashHooks(m.Getenv)), each(Hidden, logins(m.Getenv)...), each(Hidden, p.Hidden...), each(Hidden, p.State),
		each(Empty, home, m.Getenv("XDG_CONFIG_HOME"), m.Getenv("XDG_DATA_HOME"), m.Getenv("XDG_STATE_HOME")), each(Empty, p.Harness.Homes...),
		[]Rule{{Path: "/tmp", Access: Write, From: m.Temporary}, {Path: "/var/tmp", Access: Empty}},
		p.caches(home),
	)
	for file, copied := range m.StandIns {
		rules = append(rules, Rule{Path: file, Access: Write, From: copied})
	}
	for _, folder := range p.Harness.Sessions {
		rules = append(rules, Rule{Path: folder, Access: Write, Make: true})
	}
	for folder, own := range p.Harness.Apart {
		rules = append(rules, Rule{Path: folder, Access: Write, From: own})
	}
	// No setting opens what git would obey outside, or a stash.
	opened := slices.DeleteFunc(slices.Clone(p.Write), func(name string) bool { return Within(m.Repository.Shared, name) })
	worktree := Write
	if p.Role == Analyst {
		worktree = Read
	}
	return slices.Concat(rules,
		each(Read, p.Read...), each(Write, opened...), each(Write, p.Harness.Logins...), each(Read, p.Harness.Settings...),
		each(Read, p.Evidence), each(worktree, p.Worktree), each(Hidden, m.Secrets...), m.Repository.rules(p),
	)
}

// caches each have a folder of their own, so that no program can put a link in the place of one.
func (p Policy) caches(home string) (rules []Rule) {
	names := p.Harness.Caches
	if p.Role != Analyst {
		names = slices.Concat(names, caches())
	}
	for _, name := range names {
		from := path.Join(CachesDir(p.State), string(p.Project), strings.TrimPrefix(strings.ReplaceAll(name, "/", "-"), "."))
		rules = append(rules, Rule{Path: inHome(home, name), Access: Write, From: from, Make: true})
	}
	return rules
}

// CachesDir has a folder for each project's caches.
func CachesDir(state string) string { return path.Join(state, "caches") }

// each passes over what is not an absolute path, such as the value of a variable that is not set.
func each(access Access, paths ...string) (rules []Rule) {
	for _, name := range paths {
		if path.IsAbs(name) {
			rules = append(rules, Rule{Path: path.Clean(name), Access: access})
		}
	}
	return rules
}

func inHome(home, name string) string {
	if !path.IsAbs(home) {
		return ""
	}
	return path.Join(home, name)
}

// system leaves out /run, /var and the mounted disks, where sockets and people's data are.
func system() []string {
	return strings.Fields(`/usr /bin /sbin /lib /lib32 /lib64 /libx32 /etc /etc/resolv.conf /opt /sys /snap /home/linuxbrew
		/nix/store /nix/var/nix/profiles /run/current-system /gnu/store /var/lib/dpkg /var/lib/ca-certificates /var/cache/fontconfig
		/System /Library /Applications /private/var/db /private/var/select`)
}

// logins stay hidden even where a folder around them is opened.
func logins(getenv func(string) string) []string {
	paths := strings.Fields(`/etc/shadow /etc/gshadow /etc/ssh /etc/ssl/private /etc/kubernetes /etc/rancher`)
	for name := range strings.FieldsSeq(`.ssh .gnupg .aws .azure .kube .docker .netrc .git-credentials .password-store .local/share/keyrings
		.tea .config/hub .pypirc .vault-token`) {
		paths = append(paths, inHome(getenv("HOME"), name))
	}
	for _, folder := range []string{inHome(getenv("HOME"), ".config"), inHome(getenv("HOME"), "Library/Application Support"), getenv("XDG_CONFIG_HOME")} {
		paths = append(paths, under(folder, "gh glab-cli tea acli linear gcloud git/credentials")...)
	}
	for name := range strings.FieldsSeq(`GH_CONFIG_DIR GLAB_CONFIG_DIR SSH_AUTH_SOCK GNUPGHOME XDG_RUNTIME_DIR DOCKER_CONFIG KUBECONFIG AWS_SHARED_CREDENTIALS_FILE`) {
		paths = append(paths, getenv(name))
	}
	return paths
}

// Within reports whether name is the folder or lies in it.
func Within(folder, name string) bool {
	rest, inside := strings.CutPrefix(name, folder)
	return folder != "" && inside && (rest == "" || rest[0] == '/' || folder == "/")
}

// Layout is rules in the order in which they apply: a folder comes before what is in it.
type Layout []Rule

// Arrange orders rules whose links have been resolved, and leaves out those that change nothing.
func Arrange(rules []Rule) Layout {
	rules = slices.Clone(rules)
	slices.SortStableFunc(rules, func(a, b Rule) int { return cmp.Compare(a.Path, b.Path) })
	var layout Layout
	for i, rule := range rules {
		if i+1 < len(rules) && rules[i+1].Path == rule.Path {
			continue
		}
		around := layout.At(rule.Path)
		switch {
		case rule.From != "":
		case rule.Access == Hidden && !around.Real(), around.From == "" && around.Access == rule.Access:
			continue
		}
		layout = append(layout, rule)
	}
	return layout
}

// At is the rule that holds for a path.
func (l Layout) At(name string) Rule {
	for _, rule := range slices.Backward(l) {
		if Within(rule.Path, name) {
			return rule
		}
	}
	return Rule{Path: "/"}
}

// Real reports whether the rule shows what is really at its path.
func (r Rule) Real() bool { return r.Access >= Read && r.From == "" }

// Cache reports whether the rule shows one of the project's caches, which holds whatever earlier programs have left.
func (r Rule) Cache() bool { return r.Make && r.From != "" }
