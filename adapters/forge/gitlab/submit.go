package gitlab

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"pablo/adapters/forge/forgekit"
	"pablo/core/forge/asuser"
	"pablo/core/task"
	"pablo/core/text"
)

// draftNote is a comment of a pending review, which only its author sees.
type draftNote struct {
	ID   int64
	Note string
}

// Review writes the comments as a pending review, gives the verdict, and publishes them all at once. GitLab has no
// one request for that, but until the verdict nobody sees anything, and the next try replaces what a crash leaves.
func (f *Forge) Review(ctx context.Context, pull task.PullRequest, review asuser.Review) error {
	notes, err := f.prepareReview(ctx, pull, review)
	var written []draftNote
	for i := 0; err == nil && i < len(notes); i++ {
		var draft draftNote
		draft, err = send[draftNote](ctx, f.client, pull.Ref.Repo, "POST", mergeRequestPath(pull.Ref, "/draft_notes"), notes[i])
		if err == nil {
			written = append(written, draft)
		}
	}
	unseen := true
	if err == nil {
		err = f.judge(ctx, pull, review)
		unseen = forgekit.StatusOf(err) != 0
	}
	if err != nil {
		_ = f.discard(ctx, pull.Ref, written) // the next try would do so
		err = forgekit.About(nameOf(pull.Ref), err)
		if unseen {
			return &asuser.RefusedError{Err: err}
		}
		return err
	}
	if len(written) == 0 {
		return nil
	}
	publish := object{}
	// This state would also lift the user's request for changes, which a comment is not to do.
	if review.Verdict == task.ReviewCommented && pull.Theirs && !objects(pull) {
		publish["reviewer_state"] = "reviewed"
	}
	return forgekit.About(nameOf(pull.Ref), f.do(ctx, pull.Ref.Repo, "POST", mergeRequestPath(pull.Ref, "/draft_notes/bulk_publish"), publish))
}

// objects reports whether the user's last verdict is a request for changes that still stands.
func objects(pull task.PullRequest) bool {
	for _, review := range slices.Backward(pull.Reviews) {
		if review.Author.Login == pull.User && review.State != task.ReviewCommented {
			return review.State == task.ReviewChangesRequested
		}
	}
	return false
}

// prepareReview makes the notes to write, and sees to it that publishing would publish no others.
func (f *Forge) prepareReview(ctx context.Context, pull task.PullRequest, review asuser.Review) ([]object, error) {
	judges := review.Verdict != task.ReviewCommented
	switch {
	case judges && !pull.Theirs:
		return nil, errors.New("it is your own, so you can only comment")
	case judges && review.Commit != pull.Head:
		return nil, fmt.Errorf("GitLab takes a verdict only on the latest commit, and %s has come since %s; look at that, and give your verdict again", pull.Head.Short(), review.Commit.Short())
	}
	notes, err := f.lineNotes(ctx, pull.Ref, review)
	if review.Body != "" {
		notes = append(notes, object{"note": asText(review.Body)})
	}
	if err != nil || len(notes) == 0 {
		return nil, err
	}
	pending, err := get[[]draftNote](ctx, f.client, pull.Ref.Repo, mergeRequestPath(pull.Ref, "/draft_notes"))
	if err != nil {
		return nil, err
	}
	for _, draft := range pending {
		same := func(note object) bool {
			return slices.Equal(strings.Fields(note["note"].(string)), strings.Fields(draft.Note))
		}
		if !slices.ContainsFunc(notes, same) {
			return nil, fmt.Errorf("you have begun a review on %s; submit or discard that first", pull.URL)
		}
	}
	return notes, f.discard(ctx, pull.Ref, pending)
}

func (f *Forge) discard(ctx context.Context, pull task.PullRef, drafts []draftNote) error {
	for _, draft := range drafts {
		if err := f.do(ctx, pull.Repo, "DELETE", mergeRequestPath(pull, "/draft_notes/"+itoa(draft.ID)), nil); err != nil {
			return err
		}
	}
	return nil
}

// judge gives a verdict. Only a reviewer can request changes.
func (f *Forge) judge(ctx context.Context, pull task.PullRequest, review asuser.Review) error {
	switch review.Verdict {
	case task.ReviewApproved:
		return f.approve(ctx, pull, review.Commit)
	case task.ReviewChangesRequested:
		if err := f.addReviewers(ctx, pull.Ref, []task.Login{pull.User}); err != nil {
			return err
		}
		err := f.mutate(ctx, pull.Ref.Repo, `mergeRequestRequestChanges(input:{`+onMergeRequest+`})`, iidOf(pull.Ref))
		if forgekit.StatusOf(err) == http.StatusUnprocessableEntity {
			return f.unlessNoted(ctx, pull, err)
		}
		return err
	default:
		return nil
	}
}

// approve first takes back an approval of an earlier commit, as GitLab refuses a second one and would not show the new commit as seen.
func (f *Forge) approve(ctx context.Context, pull task.PullRequest, commit task.SHA) error {
	reviews := pull.Written().Reviews
	standing := slices.IndexFunc(reviews, func(r task.WrittenReview) bool { return r.State == task.ReviewApproved && r.Author.Login == pull.User })
	if standing >= 0 {
		if reviews[standing].Commit == commit {
			return nil
		}
		if err := f.do(ctx, pull.Ref.Repo, "POST", mergeRequestPath(pull.Ref, "/unapprove"), nil); err != nil {
			return err
		}
	}
	err := f.do(ctx, pull.Ref.Repo, "POST", mergeRequestPath(pull.Ref, "/approve"), object{"sha": commit})
	if forgekit.StatusOf(err) == http.StatusUnauthorized { // the login has just worked
		err = forgekit.Rejectf(http.StatusForbidden, "GitLab does not let you approve it, or wants your password for that; see %s", pull.URL)
	}
	if err != nil && standing >= 0 {
		return fmt.Errorf("your earlier approval was taken back to make way for this one, but: %w", err)
	}
	return err
}

// unlessNoted is the refusal of a request for changes, unless that shows all the same. Where there is room for one
// reviewer only, GitLab notes another's request before it finds that they are none.
func (f *Forge) unlessNoted(ctx context.Context, before task.PullRequest, refused error) error {
	after, err := f.fetch(ctx, before.Ref)
	if err != nil {
		return errors.New(refused.Error() + ", and then: " + err.Error()) // wrapping either would make it a certain refusal
	}
	for _, review := range after.Reviews {
		known := slices.ContainsFunc(before.Reviews, func(old task.Review) bool { return old.ID == review.ID })
		if !known && review.State == task.ReviewChangesRequested && review.Author.Login == after.User {
			return nil
		}
	}
	return refused
}

// lineNotes places the comments in the version of the merge request that was reviewed.
func (f *Forge) lineNotes(ctx context.Context, pull task.PullRef, review asuser.Review) (notes []object, _ error) {
	if len(review.Lines) == 0 {
		return nil, nil
	}
	versions, err := f.versions(ctx, pull)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(versions, func(v version) bool { return v.Head == review.Commit })
	if i < 0 {
		return nil, fmt.Errorf("GitLab has no version of it at %s; write the comments again on its head", review.Commit.Short())
	}
	seen, err := get[version](ctx, f.client, pull.Repo, mergeRequestPath(pull, "/versions/"+itoa(versions[i].ID)))
	if err != nil {
		return nil, err
	}
	for _, line := range review.Lines {
		i := slices.IndexFunc(seen.Diffs, func(file fileDiff) bool { return file.NewPath == line.Path && (line.OnBase || !file.Deleted) })
		if i < 0 || seen.Diffs[i].Diff == "" && !seen.Diffs[i].Added && !seen.Diffs[i].Renamed {
			return nil, fmt.Errorf("GitLab shows no diff of %s, so it takes no comment on its lines; say it in the review's text", line.Path)
		}
		at := object{
			"position_type": "text", "base_sha": seen.Base, "start_sha": seen.Start, "head_sha": seen.Head,
			"old_path": seen.Diffs[i].OldPath, "new_path": line.Path,
		}
		old := line.Line
		if !line.OnBase {
			at["new_line"], old = line.Line, seen.Diffs[i].oldLine(line.Line)
		}
		if old > 0 {
			at["old_line"] = old
		}
		notes = append(notes, object{"note": asText(line.Body), "position": at})
	}
	return notes, nil
}

type fileDiff struct {
	OldPath string `json:"old_path"`
	NewPath string `json:"new_path"`
	Added   bool   `json:"new_file"`
	Renamed bool   `json:"renamed_file"`
	Deleted bool   `json:"deleted_file"`
	Diff    string
}

var hunkHead = text.Pattern(`^@@ -\d+(?:,\d+)? \+(\d+)(,0)?`)

// oldLine is the number that a line had before, or zero if it was added. GitLab finds an unchanged line only by both.
func (d fileDiff) oldLine(line int) int {
	if d.Added {
		return 0
	}
	next, grown := 0, 0
	for row := range strings.Lines(d.Diff) {
		head := hunkHead().FindStringSubmatch(row)
		if head != nil {
			next, _ = strconv.Atoi(head[1]) // it is digits
			if head[2] != "" {              // a hunk that only removes names the line before it
				next++
			}
		}
		switch {
		case next > line:
			return line - grown
		case head != nil || next == 0 || row[0] == '\\':
		case row[0] == '-':
			grown--
		case row[0] == '+' && next == line:
			return 0
		case row[0] == '+':
			next, grown = next+1, grown+1
		default:
			next++
		}
	}
	return line - grown
}
