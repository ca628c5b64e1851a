package store

import "pablo/core/task"

func (r reader) Discussion(id task.ID) (*task.Discussion, error) {
	talk, _, err := get[*task.Discussion](r.tx, kindDiscussion.key(int(id)))
	return talk, err
}

func (r reader) Drafts(id task.ID) ([]task.DraftComment, error) {
	drafts, _, err := get[[]task.DraftComment](r.tx, kindDrafts.key(int(id)))
	return drafts, err
}

func (w *writer) PutDiscussion(id task.ID, talk task.Discussion) error {
	// Any poll brings it back, so it is not worth a backup.
	defer func(was bool) { w.milestone = was }(w.milestone)
	return put(w, kindDiscussion.key(int(id)), talk)
}

func (w *writer) PutDrafts(id task.ID, drafts []task.DraftComment) error {
	w.milestone = true
	if len(drafts) == 0 {
		_, err := w.tx.remove(kindDrafts.key(int(id)))
		return err
	}
	return put(w, kindDrafts.key(int(id)), drafts)
}
