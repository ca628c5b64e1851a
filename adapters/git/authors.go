package git

import (
	"context"
	"slices"
	"strings"

	"pablo/core/git"
	"pablo/core/lists"
	"pablo/core/task"
	"pablo/core/workflow"
)

// authorFormat is one line, and goes by .mailmap.
const authorFormat = "%aN <%aE>%x1f%(trailers:key=Co-authored-by,valueonly,unfold,separator=%x20)%x1f%s"

// Authors has the author of each commit under tip and under none of outside, merges aside, as .mailmap names them.
func (c *Client) Authors(ctx context.Context, dir string, tip task.SHA, outside ...task.SHA) ([]workflow.Authored, error) {
	out, err := c.readLog(ctx, dir, tip, outside, "--no-merges", "--format="+authorFormat)
	var commits []workflow.Authored
	for line := range strings.Lines(out) {
		commits = append(commits, authored(line))
	}
	return commits, err
}

func authored(line string) workflow.Authored {
	author, rest, _ := strings.Cut(line, "\x1f")
	coAuthors, subject, _ := strings.Cut(rest, "\x1f")
	return workflow.Authored{By: person(author), Subject: strings.TrimSpace(subject), CoAuthored: coAuthors != ""}
}

// Identities lists the names and addresses that the user commits under: the present ones, those that
// they override in the configuration, and what .mailmap makes of each.
func (c *Client) Identities(ctx context.Context, dir string) ([]git.Person, error) {
	present, err := c.read(ctx, dir, "var", "GIT_AUTHOR_IDENT")
	if err != nil {
		return nil, err
	}
	configured, err := c.settings(ctx, dir, `^(user|author)\.email$`)
	if err != nil {
		return nil, err
	}
	contacts := present[:strings.LastIndexByte(present, '>')+1] + "\n"
	for _, address := range configured {
		contacts += "<" + address.value + ">\n"
	}
	mapped, err := c.run(ctx, call{dir: dir, stdin: contacts, args: []string{"check-mailmap", "--stdin"}})
	return lists.Map(slices.Collect(strings.Lines(contacts+mapped)), person), err
}

// person reads "Name <address>".
func person(line string) git.Person {
	name, address, _ := strings.Cut(line, "<")
	return git.Person{Name: strings.TrimSpace(name), Email: strings.TrimRight(address, ">\n")}
}
