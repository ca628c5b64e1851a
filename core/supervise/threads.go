package supervise

import (
	"context"
	"fmt"
	"slices"

	"pablo/core/fault"
	"pablo/core/ledger"
	"pablo/core/lifecycle"
	"pablo/core/task"
)

// discussion is fetched once. With the forge out of reach, the last poll's will do, since send looks again.
func (h *flowHost) discussion(ctx context.Context) (task.Discussion, error) {
	if h.talk != nil {
		return *h.talk, nil
	}
	pull, err := h.observer.FetchPull(ctx, h.task.Project, h.task.PR.Ref)
	if err == nil {
		h.talk = new(pull.Written())
		return *h.talk, nil
	}
	h.talk, _ = h.ledger.Discussion(h.task.ID) // the forge's error says more than the store's
	if h.talk == nil || ctx.Err() != nil {
		return task.Discussion{}, err
	}
	fmt.Fprintln(h.log, "pablo: going by the last poll, since", h.mask.Mask(fault.Brief(err)))
	return *h.talk, nil
}

func (h *flowHost) Threads(ctx context.Context) ([]task.ThreadView, error) {
	talk, err := h.discussion(ctx)
	if err != nil {
		return nil, err
	}
	drafts, err := h.ledger.Drafts(h.task.ID)
	return h.ledger.View(h.task).Threads(talk, drafts), err
}

func (h *flowHost) KeepDrafts(ctx context.Context, drafts []task.DraftComment) (kept int, _ error) {
	talk, err := h.discussion(ctx)
	if err != nil {
		return 0, err
	}
	_, err = h.ledger.ChangeWith(h.task.ID, func(tx *ledger.Tx, s *lifecycle.Step) error {
		before, err := tx.Drafts(h.task.ID)
		if err != nil {
			return err
		}
		threads := s.Threads(talk, before)
		wanted := slices.DeleteFunc(slices.Clone(drafts), func(draft task.DraftComment) bool {
			thread, found := lifecycle.FindThread(threads, draft.ID)
			return !found || thread.Draft != nil && thread.Draft.By == ""
		})
		for _, draft := range wanted {
			if _, err := tx.KeepDraft(s, talk, h.mask, draft); err != nil {
				return err
			}
		}
		kept = len(wanted)
		return nil
	})
	return kept, err
}
