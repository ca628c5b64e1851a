package github

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"

	"pablo/core/forge"
	"pablo/core/task"
	"pablo/core/text"
)

var _ forge.Annotator = (*Forge)(nil)

// Annotations lists the errors among a check run's first hundred annotations.
func (f *Forge) Annotations(ctx context.Context, repo task.Repo, check task.Check) ([]task.Annotation, error) {
	if check.ID == 0 {
		return nil, nil
	}
	res, err := f.gh.call(ctx, request{host: repo.Host, method: "GET", path: restPath(repo, fmt.Sprintf("check-runs/%d/annotations?per_page=100", check.ID))})
	if err != nil {
		return nil, err
	}
	var notes []struct {
		Path, Message string
		Line          int    `json:"start_line"`
		Level         string `json:"annotation_level"`
	}
	if json.Unmarshal(res.Body.Bytes(), &notes) != nil {
		return nil, cli.Garbled(repo.Host, res.Body.String())
	}
	colour := regexp.MustCompile(`\^\[\[[0-9;]*[mK]`) // gh spells the escapes in JSON as "^["
	var found []task.Annotation
	for _, note := range notes {
		if note.Path == ".github" { // where Actions files an error that names no file
			note.Path, note.Line = "", 0
		}
		if note.Level == "failure" {
			found = append(found, task.Annotation{Path: text.Line(note.Path), Line: note.Line, Message: text.Clean(colour.ReplaceAllString(note.Message, ""))})
		}
	}
	return found, nil
}
