package agent

import (
	"embed"
	"fmt"
	"slices"
	"strings"

	"pablo/core/english"
	"pablo/core/task"
	"pablo/core/text"
)

//go:embed prompts
var prompts embed.FS

// maxMaterial is modest because the model is sent the material again at every step.
const maxMaterial = 64 << 10

const closing = "That is the end of the material. Now do what your instructions say."

// Compose writes an agent's prompt.
func Compose(name task.Agent, profile Profile, briefing Briefing, mask *text.Masker) Prompt {
	return Prompt{
		Instructions: instructions(name, profile, mask.Mask(profile.Instructions)),
		Material:     materialWriter{mask}.material(briefing).render(maxMaterial-len(closing)) + closing,
	}
}

func instructions(name task.Agent, profile Profile, override string) string {
	parts := []string{strings.TrimSpace(override)}
	if parts[0] == "" {
		parts = []string{builtIn(string(name))}
		if slices.Contains(PhaseAgents(), name) {
			parts = append(parts, builtIn("shared/phase"))
		} else if profile.ReadOnly() && name != task.CommitWriter { // the method is for reading and reporting
			parts = append(parts, builtIn("shared/method"))
		}
	}
	parts = append(parts, builtIn("shared/rules")+describeLimits(profile))
	return strings.TrimSpace(strings.Join(parts, "\n\n"))
}

// builtIn is empty for an agent of the user's own.
func builtIn(name string) string {
	content, _ := prompts.ReadFile("prompts/" + name + ".md")
	return strings.TrimSpace(string(content))
}

// describeLimits tells the agent of its rails, so that it can keep within them.
func describeLimits(profile Profile) string {
	rules := "\n- You are read-only: do not create, change or delete any file."
	if !profile.ReadOnly() {
		rules = "\n- Change only files that match: `" + strings.Join(profile.Writes, "`, `") + "`."
	}
	if steps := profile.Limits.MaxSteps; steps > 0 {
		rules += fmt.Sprintf("\n- You are stopped after %s, and each round of tool calls is one. Answer well before then, even if only in part.", english.Count(steps, "step"))
	}
	return rules
}
