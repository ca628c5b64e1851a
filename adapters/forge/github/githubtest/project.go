package githubtest

import "time"

// Card is an issue's place on a project of its own.
type Card struct {
	s       *Server
	id      int64
	options []string
	status  string
	moved   time.Time
}

// AllowProjects gives the token the project scope, which it lacks at first, or takes it away.
func (s *Server) AllowProjects(allowed bool) {
	defer s.lock()()
	s.readsProjects = allowed
}

// AddCard puts the issue on a new project that has the statuses, in none of them.
func (i *Issue) AddCard(statuses ...string) *Card {
	defer i.repo.s.lock()()
	card := &Card{s: i.repo.s, id: i.repo.s.newID(), options: statuses}
	i.cards = append(i.cards, card)
	return card
}

// Move sets its status. That is no edit of the issue.
func (c *Card) Move(status string) {
	defer c.s.lock()()
	c.status, c.moved = status, c.s.tick()
}

func (c *Card) show() object {
	var options []object
	for _, name := range c.options {
		options = append(options, object{"id": "O_" + name, "name": name})
	}
	var status object
	if c.status != "" {
		status = object{"__typename": "ProjectV2ItemFieldSingleSelectValue", "name": c.status, "updatedAt": c.moved}
	}
	return object{
		"__typename": "ProjectV2Item", "id": nodeID(c.id), "fieldValueByName": status,
		"project": object{"id": "P_1", "field": object{"__typename": "ProjectV2SingleSelectField", "id": "F_1", "options": options}},
	}
}

func (s *Server) moveCard(args arguments) any {
	input := args.Input("input")
	for _, repo := range s.repos {
		for _, issue := range repo.issues {
			if card := find(issue.cards, func(c *Card) bool { return nodeID(c.id) == input.Text("itemId") }); card != nil {
				card.status, card.moved = input.Input("value").Text("singleSelectOptionId")[len("O_"):], s.tick()
				s.mutations = append(s.mutations, MovedCard)
				return object{"projectV2Item": card.show()}
			}
		}
	}
	return noNode(input.Text("itemId"))
}
