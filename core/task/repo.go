package task

import "strings"

// Host is a forge's web address without the scheme: github.com, or git.example.com:3000/forge.
type Host string

// Is compares in any letter case.
func (h Host) Is(other Host) bool { return strings.EqualFold(string(h), string(other)) }

// Forge names a kind of forge.
type Forge string

// GitHub is the forge of a host that no other is found on.
const GitHub Forge = "github"

// GitLab has Words of its own.
const GitLab Forge = "gitlab"

// Repo is a repository on a forge.
type Repo struct {
	Host Host `json:"host"`
	// Owner is all of the path before the name, such as acme or acme/platform/tools.
	Owner string `json:"owner"`
	Name  string `json:"name"`
}

// RepoAt takes a path of any depth apart. One with no slash has no owner.
func RepoAt(host Host, path string) Repo {
	slash := strings.LastIndexByte(path, '/')
	return Repo{Host: host, Owner: path[:max(0, slash)], Name: path[slash+1:]}
}

// String is its path, "owner/name".
func (r Repo) String() string { return r.Owner + "/" + r.Name }

// Is compares as forges do, in any letter case.
func (r Repo) Is(other Repo) bool {
	return r.Host.Is(other.Host) && strings.EqualFold(r.Owner, other.Owner) && strings.EqualFold(r.Name, other.Name)
}

// Remote is a git remote and the repository that it points to.
type Remote struct {
	Name string `json:"name"`
	Repo Repo   `json:"repo"`
}

// Remotes are the two ends of a pull request. They differ when the user works from a fork.
type Remotes struct {
	Upstream Remote `json:"upstream"`
	Push     Remote `json:"push"`
	// Branch is the name of a task's branch on Push, if that is not its local name.
	Branch Branch `json:"branch,omitempty"`
}

// Host is where the task's pull request is, or will be.
func (t Task) Host() Host { return t.Remotes.Upstream.Repo.Host }

// Branch is a branch's name without refs/heads/.
type Branch string

// SHA is a commit's full id.
type SHA string

// Short is the id as people read it.
func (s SHA) Short() string { return string(s[:min(len(s), 7)]) }

// Login is an account on a forge or tracker. A deleted account has none.
type Login string

// Account is whoever wrote something.
type Account struct {
	Login Login `json:"login,omitempty"`
	Bot   bool  `json:"bot,omitempty"`
}

// String names the account, a deleted one included.
func (a Account) String() string {
	if a.Login == "" {
		return "a deleted account"
	}
	return string(a.Login)
}
