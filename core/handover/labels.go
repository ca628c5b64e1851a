package handover

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"pablo/core/english"
	"pablo/core/fault"
	"pablo/core/forge"
	"pablo/core/lifecycle"
	"pablo/core/task"
	"pablo/core/text"
)

func labelNames(labels []forge.Label) []string {
	names := make([]string, len(labels))
	for i, label := range labels {
		names[i] = label.Name
	}
	return names
}

// findLabels takes names in any case, and refuses one that the repository lacks.
func (d *Drafter) findLabels(ctx context.Context, t task.Task, names []string) (found []forge.Label, _ error) {
	if len(names) == 0 {
		return nil, nil
	}
	labeler, can := d.forge(t.Project, t.Host()).(forge.Labeler)
	if !can {
		return nil, errors.New("pablo cannot set labels on this forge; draft without them, and set them there")
	}
	repo := t.Remotes.Upstream.Repo
	options, err := labeler.DraftOptions(ctx, repo)
	if err != nil {
		return nil, err
	}
	known := labelNames(options.Labels)
	for _, name := range names {
		i := slices.Index(known, name)
		if i < 0 {
			i = slices.IndexFunc(known, func(other string) bool { return strings.EqualFold(other, name) })
		}
		switch {
		case len(known) == 0:
			return nil, fmt.Errorf("%s has no labels; make %q on the forge first", repo, name)
		case i < 0:
			return nil, fmt.Errorf("%s has no label %q; it has %s", repo, name, text.Cut(strings.Join(known, ", "), 400))
		case !slices.Contains(found, options.Labels[i]):
			found = append(found, options.Labels[i])
		}
	}
	return found, nil
}

// labelAndAsk follows a handover, which stands whatever becomes of this.
func (d *Drafter) labelAndAsk(ctx context.Context, t task.Task, labels []forge.Label, reviewers []task.Login) error {
	var did []string
	if names := english.Some(labelNames(labels)); len(labels) > 0 {
		if err := d.forge(t.Project, t.Host()).(forge.Labeler).AddLabels(ctx, *t.PR, labels); err != nil {
			d.ledger.Warnf("could not label %s: %s; `pablo draft %d --label NAME` tries again", t.PR.Ref, fault.Brief(err), t.ID)
		} else {
			did = append(did, fmt.Sprintf("labelled %s with %s", t.PR.Ref, names))
		}
	}
	if len(reviewers) > 0 {
		err := d.forge(t.Project, t.Host()).RequestReviews(ctx, t.PR.Ref, reviewers)
		if err != nil {
			d.ledger.Warnf("could not ask for a review of %s: %s; `pablo draft %d --reviewer NAME` tries again", t.PR.Ref, fault.Brief(err), t.ID)
			notAsked, some := errors.AsType[*forge.NotAskedError](err)
			reviewers = slices.DeleteFunc(slices.Clone(reviewers), func(login task.Login) bool { return !some || slices.Contains(notAsked.Reviewers, login) })
		}
	}
	if len(reviewers) > 0 {
		did = append(did, fmt.Sprintf("asked %s to review %s", english.Some(text.Strings(reviewers)), t.PR.Ref))
	}
	if len(did) == 0 {
		return nil
	}
	return d.ledger.Record(t.ID, func(s *lifecycle.Step) {
		for _, deed := range did {
			s.Deedf(task.DeedChange, "%s", deed)
		}
	})
}
