package gitlab

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pablo/core/forge"
	"pablo/core/task"
)

const publicHost task.Host = "gitlab.com"

// site is a server that glab knows, under a name of its own.
type site struct {
	forge.Site
	name string
}

// settings is glab's configuration file, from the first place that glab looks in.
func (c *client) settings() string {
	dirs := []string{c.Getenv("GLAB_CONFIG_DIR")}
	if home := c.Getenv("HOME"); dirs[0] == "" {
		usual := filepath.Join(home, ".config")
		dirs = []string{usual, cmp.Or(c.Getenv("XDG_CONFIG_HOME"), usual), filepath.Join(home, "Library", "Application Support")}
		dirs = append(dirs, filepath.SplitList(cmp.Or(c.Getenv("XDG_CONFIG_DIRS"), "/etc/xdg"))...)
		for i := range dirs {
			dirs[i] = filepath.Join(dirs[i], "glab-cli")
		}
	}
	for _, dir := range dirs {
		if content, err := os.ReadFile(filepath.Join(dir, "config.yml")); err == nil {
			return string(content)
		}
	}
	return ""
}

// hostsIn reads the block "hosts" of the YAML that glab writes, as far as it says where each is and whether it has a login. It keeps no token.
func hostsIn(settings string) (names []string, of map[string]map[string]string) {
	of = map[string]map[string]string{}
	within, depth := false, 0
	for line := range strings.Lines(settings) {
		line, _, _ = strings.Cut(" "+strings.TrimRight(line, " \r\n"), " #")
		key, value, paired := strings.Cut(strings.TrimSpace(line)+" ", ": ")
		key, value = strings.Trim(key, `"'`), strings.Trim(value, `"' `)
		switch indent := len(line) - len(strings.TrimLeft(line, " ")) - 1; {
		case !paired:
		case indent == 0:
			within = key == "hosts"
		case !within:
		case depth == 0 || indent <= depth:
			depth, names, of[key] = indent, append(names, key), map[string]string{}
		case key == "api_host" || key == "subfolder" || key == "ssh_host":
			of[names[len(names)-1]][key] = value
		case (key == "token" || key == "user") && value != "" && value != "!!null":
			of[names[len(names)-1]]["login"] = "yes"
		}
	}
	return names, of
}

// sites are the hosts in glab's configuration, and the one that its environment names.
func (c *client) sites() (sites []site) {
	names, of := hostsIn(c.settings())
	for _, name := range names {
		if publicHost.Is(task.Host(name)) && of[name]["login"] == "" { // glab lists it for everyone
			continue
		}
		sites = append(sites, site{c.siteAt(name, of[name]), name})
	}
	named := forge.HostAt(cmp.Or(c.Getenv("GITLAB_HOST"), c.Getenv("GITLAB_URI"), c.Getenv("GL_HOST")))
	if named != "" && !slices.ContainsFunc(sites, func(s site) bool { return named.Is(s.Host) || named.Is(task.Host(s.name)) }) {
		sites = append(sites, site{Site: c.siteAt(string(named), nil)})
	}
	return sites
}

// siteAt says where a host with some settings is. As in glab, the environment overrides those.
func (c *client) siteAt(address string, settings map[string]string) forge.Site {
	setting := func(name string) string {
		if publicHost.Is(task.Host(address)) {
			return settings[name]
		}
		return cmp.Or(c.Getenv("GITLAB_"+strings.ToUpper(name)), settings[name])
	}
	api, folder, ssh := setting("api_host"), strings.Trim(setting("subfolder"), "/"), setting("ssh_host")
	// A port or a path can only be given with the API's address. On another machine, that says nothing of the web's.
	if machine(api) == machine(address) {
		address = api
	}
	if folder != "" {
		address, _, _ = strings.Cut(address, "/")
		address += "/" + folder
	}
	return forge.Site{Host: forge.HostAt(address), SSH: ssh}
}

// machine is an address without its port and path.
func machine(address string) string {
	return strings.ToLower(address[:strings.IndexAny(address+"/", ":/")])
}

// aimAt is what makes glab call a host.
func (c *client) aimAt(host task.Host) (flags, env []string) {
	sites := c.sites()
	name, _, below := strings.Cut(string(host), "/")
	i := slices.IndexFunc(sites, func(s site) bool { return s.Host.Is(host) })
	switch {
	case i >= 0 && sites[i].name != "":
		name = sites[i].name
	case below && (i < 0 || c.Getenv("GITLAB_API_HOST") == ""):
		env = []string{"GITLAB_API_HOST=" + string(host)}
	}
	switch {
	case !strings.ContainsAny(name, ":/"):
		return []string{"--hostname", name}, env
	case i >= 0 && sites[i].name == "": // the environment names it already
		return nil, env
	}
	return nil, append(env, "GITLAB_HOST="+name) // --hostname refuses a port
}
