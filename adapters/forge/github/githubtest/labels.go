package githubtest

import (
	"slices"
	"strings"
)

// Labeled is the change that adds labels to a pull request.
const Labeled Mutation = "label"

const labelID = "LA_"

// AddLabels gives the repository labels to choose from.
func (r *Repo) AddLabels(names ...string) {
	defer r.s.lock()()
	r.labels = append(r.labels, names...)
}

func (r *Repo) showLabels(args arguments) any {
	return connection(args, r.labels, func(name string) object { return object{"id": labelID + name, "name": name} })
}

func (s *Server) addLabels(args arguments) any {
	input := args.Input("input")
	p := find(s.allPulls(), func(p *Pull) bool { return nodeID(p.id) == input.Text("labelableId") })
	if p == nil {
		return noNode(input.Text("labelableId"))
	}
	for _, id := range input["labelIds"].([]any) {
		name, isLabel := strings.CutPrefix(id.(string), labelID)
		if !isLabel || !slices.Contains(p.repo.labels, name) {
			return noNode(id.(string))
		}
		p.label(User, name)
	}
	s.mutations = append(s.mutations, Labeled)
	return object{"labelable": p.show()}
}
