package linear

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"pablo/adapters/tracker/trackerkit"
	"pablo/core/fault"
	"pablo/core/text"
)

// mostPages stops a connection that never ends.
const mostPages = 200

// client runs `linear api` in one folder, whose .linear.toml or .env may choose the workspace.
type client struct {
	cli    trackerkit.CLI
	folder string
}

// in is the client for a project's folder. Where that is gone, it uses one that chooses nothing, so
// that the answer never depends on where pablo was started.
func (t *Tracker) in(folder string) client {
	if info, err := os.Stat(folder); err != nil || !info.IsDir() {
		folder = "/"
	}
	return client{t.cli, folder}
}

// problem is one entry of a reply's errors.
type problem struct {
	Message string
	// Type is what Linear's own SDK goes by, and Code what its documentation names.
	Extensions struct{ Type, Code, UserPresentableMessage string }
}

// ask sends one document. A reply with any error in it is no answer.
func ask[R any](ctx context.Context, c client, op operation, vars variables) (R, error) {
	var none R
	encoded, err := json.Marshal(vars)
	if err != nil {
		return none, err
	}
	// --variable would turn numbers into numbers and read @names as files.
	reply, err := c.run(ctx, "api", documents[op], "--variables-json", string(encoded))
	if err != nil {
		return none, err
	}
	var body struct {
		Data   *R
		Errors []problem
	}
	malformed := json.Unmarshal(reply.Stdout, &body) != nil
	if malformed && reply.Failed {
		_ = json.Unmarshal([]byte(reply.Stderr), &body) // where the body goes after HTTP 400 and up, if it is JSON at all
	}
	switch {
	case len(body.Errors) > 0:
		return none, c.explain(body.Errors[0])
	case reply.Failed:
		return none, c.cli.Explain(reply.Stderr)
	case malformed, body.Data == nil:
		return none, c.cli.Garbled(reply.Stdout)
	}
	return *body.Data, nil
}

func (c client) explain(p problem) error {
	kind := p.Extensions.Type + " " + p.Extensions.Code
	switch said := cmp.Or(p.Extensions.UserPresentableMessage, p.Message); {
	case text.Says(p.Message, "entity not found"):
		return fault.ErrNotFound
	case text.Says(kind, "forbidden"):
		return fmt.Errorf("the login may not do this on Linear (%s); run `%s` with a key that may", trackerkit.Quote(said), c.cli.LogIn)
	default:
		return c.cli.Explain(kind + " " + said)
	}
}

// list is a connection of which one page is enough.
type list[N any] struct{ Nodes []N }

// page is a part of a connection that is read to its end.
type page[N any] struct {
	Nodes    []N
	PageInfo *struct {
		HasNextPage bool
		EndCursor   string
	}
}

// paged is the answer to a document that asks for one page, of an issue's or of the user's.
type paged[N any] struct {
	Issue, Viewer struct{ Page *page[N] }
}

var errIncomplete = errors.New("the answer from Linear is incomplete; try again later")

// readPages goes on from a page that is at hand, or with nil from the start.
func readPages[N any](ctx context.Context, c client, op operation, vars variables, current *page[N]) ([]N, error) {
	var nodes []N
	for range mostPages {
		if current == nil {
			reply, err := ask[paged[N]](ctx, c, op, vars)
			if err != nil {
				return nil, err
			}
			current = cmp.Or(reply.Issue.Page, reply.Viewer.Page)
		}
		if current == nil || current.PageInfo == nil || current.Nodes == nil {
			return nil, errIncomplete
		}
		nodes = append(nodes, current.Nodes...)
		if !current.PageInfo.HasNextPage {
			return nodes, nil
		}
		if current.PageInfo.EndCursor == vars.After {
			break
		}
		vars.After, current = current.PageInfo.EndCursor, nil
	}
	return nil, errors.New("the pages from Linear do not come to an end; try again later")
}
