package gitlabtest

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"pablo/core/lists"
	"pablo/core/task"
)

func (m *MergeRequest) rest(c call) answer {
	switch {
	case strings.Contains(c.route, "discussions"):
		return m.restOfThread(c)
	case strings.Contains(c.route, "draft_notes"):
		return m.restOfReview(c)
	}
	switch c.route {
	case "PUT":
		return m.update(c.args)
	case "PUT merge":
		return m.accept(c.args)
	case "POST cancel_merge_when_pipeline_succeeds":
		m.AutoMerge = ""
		return created(fields{})
	case "POST notes":
		return created(m.Comment(User, m.project.s.run(c.args.Text("body"))).fields())
	case "POST approve":
		if c.args.Text("sha") != string(m.head()) {
			return refuse(http.StatusConflict, "SHA does not match HEAD of source branch")
		}
		if m.project.Guest || slices.Contains(m.ApprovedBy, User) {
			return refuse(http.StatusUnauthorized, "Unauthorized")
		}
		m.judge(User, task.ReviewApproved, m.project.s.tick())
		return created(fields{"approved": true})
	case "POST unapprove":
		m.unapprove(User)
		m.Note(User, "unapproved this merge request")
		return answer{status: http.StatusCreated}
	case "GET versions":
		return paged(c, newestFirst(m.versions), version.fields)
	case "GET versions *":
		if i := slices.IndexFunc(m.versions, func(v version) bool { return itoa(v.id) == c.names[1] }); i >= 0 {
			view := m.versions[i].fields()
			view["diffs"] = m.diffs(m.versions[i])
			return ok(view)
		}
	}
	return m.Noteable.rest(c)
}

func (n *Note) fields() fields {
	return fields{"id": n.id, "body": n.Body, "system": n.System, "created_at": n.At, "author": fields{"username": n.By}}
}

func (v version) fields() fields {
	return fields{"id": v.id, "created_at": v.at, "head_commit_sha": v.head, "base_commit_sha": v.base, "start_commit_sha": v.base}
}

func (m *MergeRequest) diffs(v version) (diffs []fields) {
	for _, file := range strings.Split("\n"+m.project.git("", "diff", "--no-renames", string(v.base), string(v.head)), "\ndiff --git a/")[1:] {
		path, _, _ := strings.Cut(file, " b/")
		head, hunks, _ := strings.Cut(file, "\n@@")
		diffs = append(diffs, fields{
			"old_path": path, "new_path": path, "diff": "@@" + hunks + "\n",
			"new_file": strings.Contains(head, "\nnew file"), "deleted_file": strings.Contains(head, "\ndeleted file"), "renamed_file": false,
		})
	}
	return diffs
}

func (m *MergeRequest) update(args arguments) answer {
	m.relabel(args)
	m.retitle(cmp.Or(args.Text("title"), m.Title))
	m.Target = cmp.Or(task.Branch(args.Text("target_branch")), m.Target)
	if args["description"] != nil {
		m.Description = m.project.s.run(args.Text("description"))
	}
	if squash, given := args["squash"].(bool); given {
		m.Squash = squash
	}
	return ok(m.fields())
}

// accept, like GitLab, takes no notice of squash when it is false.
func (m *MergeRequest) accept(args arguments) answer {
	auto, status := args["auto_merge"] == true || args["merge_when_pipeline_succeeds"] == true, m.detailedStatus()
	m.Squash = m.Squash || args["squash"] == true
	switch {
	case m.project.Guest:
		return refuse(http.StatusUnauthorized, "Unauthorized")
	case args["sha"] != nil && args.Text("sha") != string(m.head()):
		return answer{http.StatusConflict, fields{"message": "SHA does not match HEAD of source branch: " + m.head()}}
	case status == "MERGEABLE" && (!auto || m.pipeline() == nil || m.pipeline().status() != "RUNNING"):
		m.Merge(User)
	case auto && status != "NOT_OPEN" && status != "CONFLICT":
		m.AutoMerge = "merge_when_checks_pass"
	default:
		return refuse(http.StatusMethodNotAllowed, "Method Not Allowed")
	}
	return ok(m.fields())
}

// board adds it to the merge train.
func (m *MergeRequest) board(c call) answer {
	switch waits := c.args["auto_merge"] == true; {
	case c.args.Text("sha") != string(m.head()):
		return refuse(http.StatusConflict, "SHA does not match HEAD of source branch")
	case !m.project.Trains || waits == (m.detailedStatus() == "MERGEABLE"):
		return refuse(http.StatusBadRequest, "Failed to merge")
	case waits:
		m.AutoMerge = "add_to_merge_train_when_checks_pass"
	default:
		m.AutoMerge = "merge_train"
	}
	return created([]fields{{"merge_request": fields{"iid": m.IID}}})
}

func (m *MergeRequest) restOfThread(c call) answer {
	d := find(m.Discussions, func(d *Discussion) bool { return d.key() == c.names[1] })
	switch {
	case d == nil:
		return missing("Discussion")
	case c.route == "POST discussions * notes":
		return created(m.Reply(d, User, m.project.s.run(c.args.Text("body"))).fields())
	case c.route == "PUT discussions *":
		d.Resolved = c.args["resolved"] == true
	}
	return ok(fields{"id": d.key(), "notes": each(d.Notes, (*Note).fields)})
}

// Pend adds a note to the user's pending review.
func (m *MergeRequest) Pend(body string) *Discussion {
	d := &Discussion{Notes: []*Note{{By: User, Body: body, id: m.project.s.newID()}}}
	m.Pending = append(m.Pending, d)
	return d
}

func (m *MergeRequest) restOfReview(c call) answer {
	s := m.project.s
	view := func(d *Discussion) fields { return fields{"id": d.Notes[0].id, "note": d.Notes[0].Body} }
	switch c.route {
	case "GET draft_notes":
		return ok(each(m.Pending, view))
	case "POST draft_notes":
		at := c.args.Input("position")
		if at != nil && !m.hasLine(at) {
			return answer{http.StatusBadRequest, fields{"message": fields{"line_code": []string{"must be a valid line code"}}}}
		}
		d := m.Pend(c.args.Text("note"))
		d.Resolvable, d.Path, d.Line, d.Head = at != nil, at.Text("new_path"), cmp.Or(at.Number("new_line"), -at.Number("old_line")), task.SHA(at.Text("head_sha"))
		return created(view(d))
	case "DELETE draft_notes *":
		m.Pending = lists.Filter(m.Pending, func(d *Discussion) bool { return itoa(d.Notes[0].id) != c.names[1] })
	case "POST draft_notes bulk_publish":
		if c.args["reviewer_state"] == "reviewed" {
			m.Objectors = slices.DeleteFunc(m.Objectors, func(who task.Login) bool { return who == User })
			m.judge(User, task.ReviewCommented, s.tick())
		}
		for _, d := range m.Pending {
			body := s.run(d.Notes[0].Body)
			d.Notes = nil
			m.add(d, Note{By: User, Body: body, At: s.clock})
		}
		m.Pending = nil
	}
	return answer{status: http.StatusNoContent}
}

// hasLine wants the old number too of a line that was there before, and none of one that was added. It goes by git's blame.
func (m *MergeRequest) hasLine(at arguments) bool {
	if at["new_line"] == nil { // a removed line has only its old number
		line := itoa(at.Number("old_line"))
		_, err := m.project.tryGit("", "blame", "-L", line+","+line, at.Text("base_sha"), "--", at.Text("old_path"))
		return err == nil
	}
	line, head := itoa(at.Number("new_line")), at.Text("head_sha")
	blame, err := m.project.tryGit("", "blame", "--porcelain", "-L", line+","+line, at.Text("base_sha")+".."+head, "--", at.Text("new_path"))
	if err != nil {
		return false
	}
	if origin := strings.Fields(blame); origin[0] == at.Text("base_sha") {
		return origin[1] == itoa(at.Number("old_line"))
	}
	return at["old_line"] == nil
}
