package agent

import (
	"fmt"
	"strings"
)

const maxLoggedInput = 400

// LogLine is an event as text for the run's log, or empty if it is not worth a line.
// It has no final newline, and is not yet cleaned or masked.
func LogLine(event Event) string {
	switch event := event.(type) {
	case SessionStarted:
		return "· session " + string(event.Session)
	case Said:
		return strings.Trim(event.Text, "\r\n")
	case ToolUsed:
		return toolLine(event)
	case Consumed:
		return usageLine(event)
	case Heard:
		return "· took your message"
	case Logged:
		return event.Line
	default:
		return ""
	}
}

func toolLine(call ToolUsed) string {
	input := call.Input
	if len(input) > maxLoggedInput {
		// Whole words only: half a secret would get past the mask.
		input = input[:strings.LastIndexAny(input[:maxLoggedInput], ` "`)+1] + "…"
	}
	line := strings.TrimSpace("→ " + call.Tool + " " + input)
	if call.Failed {
		line += " (failed)"
	}
	return line
}

func usageLine(step Consumed) string {
	switch usage := step.Usage; {
	case usage.Cost > 0:
		return fmt.Sprintf("· %d tokens, $%.4f", usage.Tokens, usage.Cost)
	case usage.Tokens > 0:
		return fmt.Sprintf("· %d tokens", usage.Tokens)
	default:
		return ""
	}
}
