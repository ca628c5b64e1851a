package web

import (
	"fmt"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"pablo/core/board"
	"pablo/core/task"
)

// requests lists the pull requests that wait for the user's review, and have no task yet.
func (p *page) requests() g.Node {
	requests := p.Board.Requests
	if len(requests) == 0 {
		return nil
	}
	return g.Group{
		div("panel", h.ID("requests"), h.Section(h.Class("lane"), h.H2(state(board.RequestsEmoji, board.RequestsName)), h.Div(g.Map(requests, p.request)))),
		para("aside", prose(fmt.Sprintf("`pablo review %s%s` begins with the oldest.", requests[0].Project, requests[0].Pull.Ref))),
	}
}

func (p *page) request(request task.ReviewRequest) g.Node {
	pull, status := request.Pull, "from "
	if pull.Draft {
		status = "draft from "
	}
	return h.A(h.Class("row item"), keyed("request", request.Project, pull.URL), externalLink(pull.URL), span("key", line(p.qualified(request.Project, pull.Ref.String()))), span("title", p.titled(p.qualified(request.Project, pull.Ref.String()), pull.Title, request.Project)),
		span("status", pill(board.Remark{Text: status + pull.Author.String()})), span("age", line(board.Since(p.Now, request.Since))))
}
