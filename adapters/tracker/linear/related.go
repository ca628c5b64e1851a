package linear

import (
	"cmp"
	"context"

	"pablo/adapters/tracker/trackerkit"
	"pablo/core/task"
	"pablo/core/text"
	"pablo/core/tracker"
)

var _ tracker.Linker = (*Tracker)(nil)

// Links lists an issue's relations. Linear stores each with the issue that it starts from.
func (t *Tracker) Links(ctx context.Context, ref task.IssueRef) ([]task.IssueLink, error) {
	if err := trackerkit.CheckKey(ref.Key); err != nil {
		return nil, err
	}
	type relations = list[struct {
		Type  string
		Other struct {
			ID         string
			Identifier task.IssueKey
		}
	}]
	reply, err := ask[struct {
		Issue struct{ Relations, InverseRelations relations }
	}](ctx, t.in(ref.Folder), opRelations, variables{ID: cmp.Or(ref.ID, string(ref.Key))})
	var links []task.IssueLink
	add := func(all relations, words map[string]string) {
		for _, r := range all.Nodes {
			other := task.IssueRef{Tracker: task.LinearTracker, Key: r.Other.Identifier, ID: text.Line(r.Other.ID), Site: ref.Site, Folder: ref.Folder}
			links = append(links, task.IssueLink{Relation: cmp.Or(words[r.Type], "relates to"), Ref: other})
		}
	}
	add(reply.Issue.InverseRelations, map[string]string{"blocks": "is blocked by", "duplicate": "is duplicated by"})
	add(reply.Issue.Relations, map[string]string{"blocks": "blocks", "duplicate": "duplicates"})
	return links, err
}
