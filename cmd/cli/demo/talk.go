package demo

import (
	"fmt"
	"strings"

	"pablo/adapters/sim"
	"pablo/core/agent"
	"pablo/core/text"
)

// lastTold is the beginning of the user's latest message in a prompt, or empty.
func lastTold(request agent.Request) string {
	const longest = 120
	prompt := request.Prompt.Material
	at := strings.LastIndex(prompt, agent.MessageHeading)
	if at < 0 {
		return ""
	}
	paragraphs := strings.SplitN(prompt[at:], "\n\n", 3) // the heading, pablo's remark and the message
	return text.Cut(text.FirstLine(paragraphs[len(paragraphs)-1]), longest)
}

// answer is an analyst's reply to a message.
func (p *plot) answer(told string) sim.Script {
	file := p.files()[0]
	return sim.Script{
		Calls: []agent.ToolUsed{{Tool: "grep", Input: told}, {Tool: "read", Input: file}},
		Report: fmt.Sprintf("## Answer\n\nYou wrote “%s”. I would begin at `%s`.\n\n"+
			"This agent is **simulated**. A real one answers from the session that wrote its report, with all that it has read.", told, file),
	}
}
