package ledger

import (
	"pablo/core/lifecycle"
	"pablo/core/storage"
	"pablo/core/task"
	"pablo/core/text"
)

// Drafts lists a task's drafts as they are stored.
func (r *Reader) Drafts(id task.ID) ([]task.DraftComment, error) {
	return Read(r, func(records storage.Reader) ([]task.DraftComment, error) { return records.Drafts(id) })
}

// Discussion is what was written on a task's pull request when it was last fetched, or nil if that is not stored.
func (r *Reader) Discussion(id task.ID) (*task.Discussion, error) {
	return Read(r, func(records storage.Reader) (*task.Discussion, error) { return records.Discussion(id) })
}

// PutDrafts replaces a task's drafts.
func (tx *Tx) PutDrafts(s *lifecycle.Step, drafts []task.DraftComment) error {
	s.CountDrafts(len(drafts))
	return tx.writer.PutDrafts(s.Task().ID, drafts)
}

// KeepDraft masks a draft and stores it, in place of the one that its thread has. talk is the discussion that it answers.
func (tx *Tx) KeepDraft(s *lifecycle.Step, talk task.Discussion, masker *text.Masker, draft task.DraftComment) (task.DraftComment, error) {
	drafts, err := tx.Drafts(s.Task().ID)
	if err != nil {
		return draft, err
	}
	draft.Text = masker.Mask(draft.Text)
	drafts, draft, err = s.Keep(talk, drafts, draft)
	if err != nil {
		return draft, err
	}
	return draft, tx.PutDrafts(s, drafts)
}
