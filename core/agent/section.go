package agent

import (
	"pablo/core/lists"
	"pablo/core/task"
	"pablo/core/text"
)

// Section is material that a job adds to a turn.
type Section struct {
	// Heading and Remark are pablo's own words, and must hold no outside text.
	Heading, Remark string
	Quotes          []Quote
}

// Quote is outside text under a label of pablo's. One with no text is left out.
type Quote struct{ Label, Text string }

// FollowUp writes the prompt of a further turn in a conversation that has the task's evidence already.
func FollowUp(name task.Agent, profile Profile, sections []Section, mask *text.Masker) Prompt {
	prompt := Prompt{Instructions: instructions(name, profile, mask.Mask(profile.Instructions))}
	if material := (group{heading: "# Material"}).of(materialWriter{mask}.sections(sections)); material != nil {
		prompt.Material = material.render(maxMaterial-len(closing)) + closing
	}
	return prompt
}

func (w materialWriter) sections(sections []Section) block {
	return group{}.of(lists.Map(sections, func(section Section) block {
		var parts []block
		if section.Remark != "" {
			parts = append(parts, remark(section.Remark))
		}
		for _, q := range section.Quotes {
			parts = append(parts, w.quoted(q.Label+":", q.Text))
		}
		return group{heading: "## " + section.Heading}.of(parts...)
	})...)
}
