package git

import (
	"slices"
	"strings"

	"pablo/core/task"
)

// Person is an author or a committer, as .mailmap names them.
type Person struct{ Name, Email string }

// login is the account in a forge's private address, such as 123+ada@users.noreply.github.com.
func (p Person) login() string {
	account, host, _ := strings.Cut(p.Email, "@")
	if !strings.Contains(host, "noreply.") {
		return ""
	}
	return account[strings.LastIndexByte(account, '+')+1:]
}

// is goes by the name as well, since one person has an address for each machine, employer and forge.
func (p Person) is(other Person) bool {
	same := func(a, b string) bool { return a != "" && strings.EqualFold(a, b) }
	return same(p.Email, other.Email) || same(p.Name, other.Name) || same(p.login(), other.login()) || same(p.login(), other.Name)
}

// IsBot goes by the mark that forges give an app's account.
func (p Person) IsBot() bool { return strings.Contains(p.Name+p.Email, "[bot]") }

// IsUser also goes by the login that opened the task's pull request.
func (p Person) IsUser(t task.Task, user []Person) bool {
	return slices.ContainsFunc(user, p.is) || t.PR != nil && !t.PR.Theirs && p.is(Person{Name: string(t.PR.Author.Login)})
}

// IsForge is true of the committer of an edit or a rebase that was made in the browser.
func (p Person) IsForge() bool { return strings.HasPrefix(p.Email, "noreply@") }
