package gitea

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"pablo/adapters/forge/forgekit"
	"pablo/adapters/machine/proc"
	"pablo/core/fault"
	"pablo/core/forge"
	"pablo/core/task"
)

// The variables that log tea in without its configuration.
const (
	urlVariable   = "GITEA_INSTANCE_URL"
	tokenVariable = "GITEA_TOKEN"
)

// login is a row of `tea logins list`. The one that the environment gives has no name.
type login struct {
	Name, URL, Default string
	SSH                string `json:"ssh_host"`
}

// renewal says how to replace a login that is refused.
func (l login) renewal() string {
	if l.Name == "" {
		return "put a new token in " + tokenVariable
	}
	return fmt.Sprintf("run `tea login delete %s` and `tea login add --url %s`", l.Name, l.URL)
}

// logins is what tea last listed, and what was learned with them.
type logins struct {
	mu sync.Mutex
	// stamp tells the state of tea's configuration that they are from.
	stamp string
	rows  []login
	// answers are those that do not change, by host and path.
	answers sync.Map
}

// configStamp is empty if tea has no configuration. Debian's tea is an editor, which must not be started on a guess.
func (c client) configStamp() (stamp string) {
	home := c.Getenv("HOME")
	for _, path := range []string{
		filepath.Join(c.Getenv("XDG_CONFIG_HOME"), "tea/config.yml"), filepath.Join(home, ".config/tea/config.yml"),
		filepath.Join(home, "Library/Application Support/tea/config.yml"), filepath.Join(home, ".tea/tea.yml"),
	} {
		if info, err := os.Stat(path); err == nil && filepath.IsAbs(path) {
			stamp += fmt.Sprintln(path, info.Size(), info.ModTime())
		}
	}
	return stamp
}

// listLogins has the one that tea prefers first. It asks tea again only once its configuration has changed.
func (c client) listLogins() (rows []login, _ error) {
	if address := c.Getenv(urlVariable); address != "" && c.Getenv(tokenVariable) != "" {
		rows = []login{{URL: address, SSH: c.Getenv("GITEA_INSTANCE_SSH_HOST")}}
	}
	l, stamp := c.logins, c.configStamp()
	l.mu.Lock()
	defer l.mu.Unlock()
	if stamp != l.stamp {
		var listed []login
		if stamp != "" {
			out, err := cli.Command(c.Options, "logins", "list", "--output", "json").Output(context.Background())
			if err != nil {
				return rows, err
			}
			if json.Unmarshal(out, &listed) != nil {
				return rows, fmt.Errorf("`tea logins list` printed %q", forgekit.Quote(string(out)))
			}
		}
		slices.SortStableFunc(listed, func(a, b login) int { return strings.Compare(b.Default, a.Default) })
		l.stamp, l.rows = stamp, listed
		l.answers.Clear()
	}
	return append(rows, l.rows...), nil
}

func (c client) sites() (sites []forge.Site) {
	rows, _ := c.listLogins() // the first request says what is wrong
	for _, row := range rows {
		sites = append(sites, forge.Site{Host: forge.HostAt(row.URL), SSH: row.SSH})
	}
	return sites
}

// loginFor never leaves the choice to tea, which would fall back on a login to another host.
func (c client) loginFor(host task.Host) (login, error) {
	rows, err := c.listLogins()
	if i := slices.IndexFunc(rows, func(row login) bool { return forge.HostAt(row.URL).Is(host) }); i >= 0 {
		return rows[i], nil
	}
	if _, missing := proc.Find(cmp.Or(c.Program, program)); missing != nil {
		return login{}, cli.NotInstalled(host)
	}
	if err != nil {
		return login{}, fmt.Errorf("tea cannot list its logins: %s; mend its config.yml", fault.Brief(err))
	}
	return login{}, fmt.Errorf("tea is not logged in to %s; run %s, or if that is no Gitea or Forgejo, set the project's forge", host, howToLogIn(host))
}

// remembered asks once for something that stays the same for a login.
func remembered[T any](ctx context.Context, c client, host task.Host, path string) (T, error) {
	type answer struct {
		sync.Mutex
		value *T
	}
	_, _ = c.listLogins() // forgets the answers to a login that has been replaced
	stored, _ := c.logins.answers.LoadOrStore(string(host)+" "+path, &answer{})
	known := stored.(*answer)
	known.Lock()
	defer known.Unlock()
	if known.value == nil {
		r, err := ask[T](ctx, c, host, request{path: path})
		if err != nil {
			return r.value, err
		}
		known.value = &r.value
	}
	return *known.value, nil
}

func (c client) user(ctx context.Context, host task.Host) (task.Login, error) {
	user, err := remembered[*userNode](ctx, c, host, "user")
	if err == nil && user.account().Login == "" {
		err = cli.Garbled(host, "no account")
	}
	return user.account().Login, err
}

// Login names the account that tea is logged in to on the host. Its error names the cure.
func (f *Forge) Login(ctx context.Context, host task.Host) (account string, err error) {
	user, err := f.tea.user(ctx, host)
	return string(user), err
}

// MissingAccess tries what a poll reads in a repository, and names the scopes that the token lacks.
func (f *Forge) MissingAccess(ctx context.Context, repo task.Repo) (string, error) {
	var lacking []string
	for _, need := range [][2]string{{"/pulls?limit=1", "repository"}, {"/issues?limit=1", "issue"}} {
		_, err := get[json.RawMessage](ctx, f.tea, repo, need[0])
		switch {
		case forgekit.StatusOf(err) == http.StatusForbidden:
			lacking = append(lacking, "write:"+need[1])
		case err != nil && !errors.Is(err, fault.ErrNotFound):
			return "", err
		}
	}
	if len(lacking) == 0 {
		return "", nil
	}
	return fmt.Sprintf("tea's token may not read %s; make one that has %s, and run %s", repo, strings.Join(lacking, " and "), howToLogIn(repo.Host)), nil
}
