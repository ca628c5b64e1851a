package forge

import (
	"net/url"
	"strings"

	"pablo/core/task"
)

// Site is a server that a forge's CLI is logged in to.
type Site struct {
	// Host is its web address without the scheme, such as git.example.com:3000/forge.
	Host task.Host
	// SSH is its name for git over ssh, perhaps with a port, if that is another.
	SSH string
}

// HostAt is the Host of a web address, which may lack its scheme. It is empty if the text is none.
func HostAt(address string) task.Host {
	if !strings.Contains(address, "://") {
		address = "https://" + address
	}
	at, err := url.Parse(address)
	if err != nil || at.Hostname() == "" {
		return ""
	}
	usual := map[string]string{"http": ":80", "https": ":443"}[at.Scheme]
	return task.Host(strings.TrimSuffix(strings.ToLower(at.Host), usual) + strings.TrimRight(at.Path, "/"))
}

// Below is the rest of a web address that is on the host, without the slashes at its ends.
func Below(host task.Host, address string) (path string, is bool) {
	whole, n := string(HostAt(address))+"/", len(host)
	if host == "" || len(whole) <= n || whole[n] != '/' || !host.Is(task.Host(whole[:n])) {
		return "", false
	}
	return strings.Trim(whole[n:], "/"), true
}

// Finder says what kind of forge a host is. Without one, all are GitHub.
type Finder func(task.Host) task.Forge

// Kind is the one that the user has named, or else the one that is found.
func (find Finder) Kind(named task.Forge, host task.Host) task.Forge {
	switch {
	case named != "":
		return named
	case find == nil:
		return task.GitHub
	}
	return find(host)
}
