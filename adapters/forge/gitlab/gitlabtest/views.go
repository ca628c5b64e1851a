package gitlabtest

import (
	"cmp"
	"slices"
	"strings"

	"pablo/core/lists"
	"pablo/core/task"
)

// person is a bot if its name ends so.
func person(login task.Login) object {
	return object{"id": gid("User", login), "username": login, "bot": strings.HasSuffix(string(login), "bot")}
}

func orNull[T comparable](value T, there bool) any {
	if !there {
		return nil
	}
	return value
}

func (p *Project) mergeRequest(iid string) *MergeRequest {
	return find(p.MergeRequests, func(m *MergeRequest) bool { return itoa(m.IID) == iid })
}

func (p *Project) issue(iid string) *Issue {
	return find(p.Issues, func(i *Issue) bool { return itoa(i.IID) == iid && !i.Epic })
}

func (p *Project) view() object {
	if p == nil {
		return nil
	}
	return object{
		"id": gid("Project", p.id), "fullPath": p.Path, "webUrl": "https://" + string(p.s.Host) + "/" + p.Path,
		"onlyAllowMergeIfPipelineSucceeds": p.PipelineMustSucceed, "onlyAllowMergeIfAllDiscussionsAreResolved": p.ThreadsMustBeResolved,
		"userPermissions": object{"readCommitStatus": !p.Guest, "readMergeRequest": true},
		"repository": object{"rootRef": trunk, "blobs": func(args arguments) any {
			content, _ := p.tryGit("", "show", args.Text("ref")+":"+args["paths"].([]any)[0].(string)) // a missing file has no lines
			return object{"nodes": []object{{"rawTextBlob": content}}}
		}},
		"mergeRequests": p.s.mergeRequests(func(m *MergeRequest) bool { return m.project == p }),
		"mergeRequest":  func(args arguments) any { return p.mergeRequest(args.Text("iid")).view() },
		"issue":         func(args arguments) any { return p.issue(args.Text("iid")).view() },
		"issues": func(args arguments) any {
			return connection(lists.Filter(newestFirst(p.Issues), func(i *Issue) bool {
				return !i.Epic && args.Allows("iids", itoa(i.IID)) && args.Allows("assigneeUsernames", string(i.Assignee)) && (args["state"] == nil || args["state"] == i.State)
			}), (*Issue).view)(args)
		},
		"pipeline": func(args arguments) any {
			return find(p.pipelines, func(run *Pipeline) bool { return run.iid() == args["iid"] }).view()
		},
		"pipelines": func(args arguments) any {
			return connection(lists.Filter(newestFirst(p.pipelines), func(run *Pipeline) bool {
				return string(run.ref) == args["ref"] && string(run.sha) == args["sha"]
			}), (*Pipeline).view)(args)
		},
	}
}

func (n *Noteable) view(kind, url string) object {
	return object{
		"id": gid(kind, n.id), "iid": itoa(n.IID), "webUrl": url, "title": n.Title, "description": orNull(n.Description, n.Description != ""), "state": n.State,
		"createdAt": n.Created, "updatedAt": n.Updated, "author": person(n.Author),
		"labels": connection(n.Labels, func(name string) object { return object{"title": name} }),
		"notes":  connection(n.notes(), (*Note).view),
	}
}

func (n *Note) view() object {
	return object{"id": gid("Note", n.id), "body": n.Body, "system": n.System, "createdAt": n.At, "author": person(n.By)}
}

func (i *Issue) view() object {
	if i == nil {
		return nil
	}
	return i.Noteable.view("Issue", i.URL())
}

func (i *Issue) workItem() object {
	if i == nil {
		return nil
	}
	hierarchy := object{"__typename": "WorkItemWidgetHierarchy", "parent": i.Parent.workItem()}
	return i.Noteable.view("WorkItem", i.URL()).With(object{
		"state": map[bool]string{true: "OPEN", false: "CLOSED"}[i.State == "opened"], "widgets": []object{{"__typename": "WorkItemWidgetLabels"}, hierarchy},
	})
}

func (m *MergeRequest) view() object {
	if m == nil {
		return nil
	}
	p, run := m.project, m.pipeline()
	hasCI := run != nil
	if p.Guest {
		run = nil
	}
	var objectors any
	if p.Licensed {
		objectors = connection(m.Objectors, person)
	}
	left := max(0, p.Approvals-len(m.ApprovedBy))
	return m.Noteable.view("MergeRequest", p.url("merge_requests", m.IID)).With(object{
		"draft": m.Draft(), "sourceBranch": m.Branch, "targetBranch": m.Target, "targetBranchExists": p.Tip(m.Target) != "",
		"sourceProjectId": m.source.id, "targetProjectId": p.id, "sourceProject": object{"fullPath": m.source.Path},
		"diffHeadSha": orNull(m.head(), m.Detail != "PREPARING"), "commitCount": len(m.versions),
		"mergeStatusEnum": cmp.Or(m.Status, "CAN_BE_MERGED"), "detailedMergeStatus": m.detailedStatus(),
		"autoMergeEnabled": m.AutoMerge != "", "autoMergeStrategy": orNull(m.AutoMerge, m.AutoMerge != ""),
		"mergedAt": orNull(m.Updated, m.State == "merged"), "closedAt": orNull(m.Updated, m.State == "closed"),
		"approved": left == 0, "approvalsRequired": p.Approvals, "approvalsLeft": left, "approvedBy": connection(m.ApprovedBy, person),
		"changeRequesters": objectors,
		"reviewers": connection(m.Reviewers, func(r *Reviewer) object {
			return person(r.Login).With(object{"mergeRequestInteraction": object{"reviewState": r.State}})
		}),
		"resolvedDiscussionsCount": len(lists.Filter(m.Discussions, func(d *Discussion) bool { return d.Resolved })),
		"discussions":              connection(m.Discussions, m.discussionView),
		"hasCi":                    hasCI, "headPipeline": run.view(),
		"squashOnMerge": m.squashes(), "userPermissions": object{"canMerge": !p.Guest},
	})
}

func (m *MergeRequest) discussionView(d *Discussion) object {
	var position object
	var lines any
	if d.Path != "" {
		refs := object{"baseSha": m.versions[0].base, "headSha": d.Head}
		position = object{"filePath": d.Path, "newLine": orNull(d.Line, d.Line > 0), "oldLine": orNull(-d.Line, d.Line < 0), "diffRefs": refs}
		lines = []object{{"text": "+line " + itoa(d.Line)}}
	}
	return object{
		"id": gid("Discussion", d.key()), "resolvable": d.Resolvable, "resolved": d.Resolved, "truncatedDiffLines": lines,
		"notes": connection(d.Notes, func(n *Note) object { return n.view().With(object{"position": position}) }),
	}
}

func (run *Pipeline) iid() string { return itoa(slices.Index(run.project.pipelines, run) + 1) }

func (run *Pipeline) view() object {
	if run == nil {
		return nil
	}
	triggers := lists.Filter(run.Jobs, func(job *Job) bool { return job.Downstream != nil })
	return object{
		"id": gid("Ci::Pipeline", run.id), "iid": run.iid(), "status": run.status(), "updatedAt": run.updated, "project": run.project.view(),
		"downstream": connection(triggers, func(job *Job) object { return job.Downstream.view() }),
		"jobs": func(args arguments) any {
			return connection(lists.Filter(newestFirst(run.Jobs), func(job *Job) bool { return args.Allows("statuses", job.Status) }), run.jobView)(args)
		},
	}
}

func (run *Pipeline) jobView(job *Job) object {
	kind, stage := "Ci::Build", "test"
	if job.Downstream != nil {
		kind = "Ci::Bridge"
	} else if job.Target != "" {
		kind, stage = "GenericCommitStatus", "external"
	}
	ended := job.Status == "SUCCESS" || job.Status == "FAILED"
	return object{
		"id": gid(kind, job.id), "name": job.Name, "status": job.Status, "allowFailure": job.AllowFailure, "failureMessage": orNull(job.Failure, job.Failure != ""),
		"startedAt": orNull(run.updated, ended || job.Status == "RUNNING"), "finishedAt": orNull(run.updated, ended),
		"stage": object{"name": stage}, "detailedStatus": object{"detailsPath": job.Target}, "downstreamPipeline": job.Downstream.view(),
	}
}
