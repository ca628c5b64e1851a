package githubtest

import (
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"pablo/adapters/graphqltest"
)

type (
	object    = graphqltest.Object
	resolver  = graphqltest.Resolver
	problem   = graphqltest.Problem
	arguments = graphqltest.Arguments
)

var problemf = graphqltest.Problemf

// connection pages through items, showing only those that are asked for.
func connection[T any](args arguments, items []T, show func(T) object) object {
	const largestPage = 100
	if args.Input("orderBy").Text("direction") == "DESC" {
		items = slices.Clone(items)
		slices.Reverse(items)
	}
	first, last := args.Number("first"), args.Number("last")
	if size := max(first, last); size < 1 || size > largestPage {
		return object{"nodes": problemf("EXCESSIVE_PAGINATION", "A page must hold 1 to %d records.", largestPage)}
	}
	from := min(args.Number("after"), len(items))
	to := min(from+first, len(items))
	if last > 0 {
		from, to = max(0, len(items)-last), len(items)
	}
	nodes := []object{}
	for _, item := range items[from:to] {
		nodes = append(nodes, show(item))
	}
	return object{"nodes": nodes, "totalCount": len(items), "pageInfo": object{"hasNextPage": to < len(items), "endCursor": strconv.Itoa(to)}}
}

func listed[T any](items []T, show func(T) object) resolver {
	return func(args arguments) any { return connection(args, items, show) }
}

func (s *Server) graphQL(req Request) Reply {
	var body struct {
		Query     string
		Variables map[string]any
	}
	if err := json.Unmarshal([]byte(req.Body), &body); err != nil {
		return message(http.StatusBadRequest, "Problems parsing JSON")
	}
	if strings.Contains(strings.ToLower(body.Query), "projectv2") && !s.readsProjects {
		return s.scoped(object{"errors": []*problem{problemf("INSUFFICIENT_SCOPES", "The token lacks one of these scopes: ['read:project'].")}})
	}
	data, problems := graphqltest.Run(body.Query, body.Variables, s.queries(req.Host), s.changes().With(s.speech()))
	reply := object{"data": data}
	if problems != nil {
		reply["errors"] = problems
	}
	return s.scoped(reply)
}

// scoped names the token's scopes, as every reply to a classic token does.
func (s *Server) scoped(body object) Reply {
	reply, scopes := jsonReply(http.StatusOK, body), "read:org, repo"
	if s.readsProjects {
		scopes = "project, " + scopes
	}
	reply.Header = http.Header{"X-Oauth-Scopes": {scopes}}
	return reply
}
