package gitlabtest

import (
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"pablo/core/lists"
	"pablo/core/task"
)

// call is a request below a project.
type call struct {
	Exchange
	// route is the method and the path's steps, with * for each that names something, which names then has.
	route  string
	names  []string
	args   arguments
	header http.Header
}

func ok(body any) answer { return answer{http.StatusOK, body} }

func created(body any) answer { return answer{http.StatusCreated, body} }

func missing(what string) answer { return refuse(http.StatusNotFound, what+" Not Found") }

func (s *Server) rest(asked Exchange, header http.Header) answer {
	if asked.Path == "personal_access_tokens/self" {
		return ok(fields{"scopes": s.Scopes})
	}
	c := call{Exchange: asked, route: asked.Method, header: header}
	_ = json.Unmarshal(asked.Body, &c.args) // there may be none
	words := strings.Fields(`projects repository branches jobs trace labels wikis issues links merge_requests merge_trains merge notes discussions approve unapprove
		resource_label_events resource_state_events versions draft_notes bulk_publish cancel_merge_when_pipeline_succeeds`)
	for step := range strings.SplitSeq(asked.Path, "/") {
		if !slices.Contains(words, step) {
			name, _ := url.PathUnescape(step) // the server has parsed it
			step, c.names = "*", append(c.names, name)
		}
		c.route += " " + step
	}
	route, inProject := strings.CutPrefix(c.route, asked.Method+" projects *")
	if !inProject {
		return missing("Route")
	}
	path := c.names[0]
	c.route, c.names = asked.Method+route, c.names[1:]
	p := find(s.projects, func(p *Project) bool { return strings.EqualFold(p.Path, path) || itoa(p.id) == path })
	moved := find(s.projects, func(p *Project) bool { return slices.Contains(p.Formerly, path) })
	switch {
	case p != nil:
		return p.rest(c)
	case moved == nil:
		return missing("Project")
	case asked.Method != http.MethodGet:
		return answer{http.StatusMethodNotAllowed, fields{"message": "Non GET methods are not allowed for moved projects"}}
	}
	_, folder, _ := strings.Cut(string(s.Host), "/")
	below := strings.TrimPrefix(asked.Path, "projects/"+url.PathEscape(path))
	header.Set("Location", strings.TrimSuffix("/"+folder, "/")+"/api/v4/projects/"+itoa(moved.id)+below+"?"+asked.Query.Encode())
	return refuse(http.StatusMovedPermanently, "Moved Permanently")
}

// paged answers with one page of a list.
func paged[T any](c call, items []T, view func(T) fields) answer {
	query := arguments{"page": c.Query.Get("page"), "per_page": c.Query.Get("per_page")}
	number, size := max(1, query.Number("page")), max(20, min(100, query.Number("per_page")))
	if number*size < len(items) {
		c.header.Set("X-Next-Page", itoa(number+1))
	}
	return ok(each(items[min(len(items), (number-1)*size):min(len(items), number*size)], view))
}

func (p *Project) rest(c call) answer {
	method, below, _ := strings.Cut(c.route, " ")
	if rest, is := strings.CutPrefix(strings.TrimPrefix(below, "merge_trains "), "merge_requests *"); is {
		m := p.mergeRequest(c.names[0])
		c.route = method + rest
		if m == nil {
			return missing("Merge Request")
		}
		if strings.HasPrefix(below, "merge_trains") {
			return m.board(c)
		}
		return m.rest(c)
	}
	if rest, is := strings.CutPrefix(below, "issues *"); is && p.issue(c.names[0]) != nil {
		c.route = method + rest
		return p.issue(c.names[0]).rest(c)
	}
	switch c.route {
	case "GET":
		return ok(fields{
			"id": p.id, "path_with_namespace": p.Path, "merge_method": p.MergeMethod, "squash_option": p.SquashOption,
			"merge_trains_enabled": p.Trains, "merge_pipelines_enabled": p.Trains, "remove_source_branch_after_merge": p.RemovesSource,
		})
	case "GET repository branches *":
		if name := task.Branch(c.names[0]); p.Tip(name) != "" {
			return ok(fields{"name": name, "default": name == trunk, "protected": slices.Contains(p.Protected, name), "commit": fields{"id": p.Tip(name)}})
		}
	case "GET jobs * trace":
		for _, run := range p.pipelines {
			if job := find(run.Jobs, func(job *Job) bool { return itoa(job.id) == c.names[0] && job.Downstream == nil }); job != nil {
				return ok(job.Log)
			}
		}
	case "GET labels":
		return paged(c, p.Labels, func(name string) fields { return fields{"name": name, "archived": false} })
	case "GET wikis *":
		if content, has := p.Wiki[c.names[0]]; has {
			return ok(fields{"title": c.names[0], "content": content})
		}
	case "GET merge_requests":
		return p.recheck(c)
	case "POST merge_requests":
		return p.create(c)
	}
	return missing("Resource")
}

func (p *Project) recheck(c call) answer {
	listed := lists.Filter(p.MergeRequests, func(m *MergeRequest) bool { return slices.Contains(c.Query["iids[]"], itoa(m.IID)) })
	for _, m := range listed {
		if m.Status == "UNCHECKED" && c.Query.Get("with_merge_status_recheck") == "true" {
			m.Status = ""
		}
	}
	return paged(c, listed, (*MergeRequest).fields)
}

func (m *MergeRequest) fields() fields { return fields{"id": m.id, "iid": m.IID, "state": m.State} }

func (p *Project) create(c call) answer {
	id, _ := c.args["target_project_id"].(float64)
	target, branch := find(p.s.projects, func(other *Project) bool { return other.id == int64(id) }), task.Branch(c.args.Text("source_branch"))
	if target == nil || p.Tip(branch) == "" {
		return answer{http.StatusBadRequest, fields{"message": fields{"source_branch": []string{"does not exist"}}}}
	}
	if other := find(target.MergeRequests, func(m *MergeRequest) bool { return m.source == p && m.Branch == branch && m.State == "opened" }); other != nil {
		return answer{http.StatusConflict, fields{"message": []string{"Another open merge request already exists for this source branch: !" + itoa(other.IID)}}}
	}
	m := target.Open(p, branch, User)
	m.Title, m.Description, m.Target = c.args.Text("title"), p.s.run(c.args.Text("description")), task.Branch(c.args.Text("target_branch"))
	m.Squash, m.RemovesSource = c.args["squash"] == true, c.args["remove_source_branch"] == true
	return created(m.fields())
}

func (n *Noteable) rest(c call) answer {
	ofLabels := c.route == "GET resource_label_events"
	if !ofLabels && c.route != "GET resource_state_events" {
		return missing("Route")
	}
	return paged(c, lists.Filter(n.events, func(e event) bool { return ofLabels == (e.label != "") }), func(e event) fields {
		view := fields{"user": fields{"username": e.by}, "created_at": e.at.Format("2006-01-02T15:04:05") + ".250Z"}
		if ofLabels {
			view["action"], view["label"] = e.action, fields{"name": e.label}
		} else {
			view["state"] = e.state
		}
		return view
	})
}

func (n *Noteable) relabel(args arguments) {
	for key, on := range map[string]bool{"add_labels": true, "remove_labels": false} {
		for name := range strings.SplitSeq(args.Text(key), ",") {
			if name != "" {
				n.Label(User, name, on)
			}
		}
	}
}

func (i *Issue) rest(c call) answer {
	switch c.route {
	case "GET links":
		return ok(each(i.Blocks, func(other *Issue) fields { return fields{"web_url": other.URL(), "link_type": "blocks"} }))
	case "PUT":
		i.relabel(c.args)
		if state := map[string]string{"close": "closed", "reopen": "reopened"}[c.args.Text("state_event")]; state != "" {
			i.SetState(User, state)
		}
		return ok(fields{"iid": i.IID})
	}
	return i.Noteable.rest(c)
}
