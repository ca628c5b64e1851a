package claude

import (
	"fmt"
	"strings"

	"pablo/core/task"
)

// The ids of the questions about the cost.
const (
	beforeRun = "before-run"
	afterStep = "after-step"
)

// costQuestion is needed because Claude Code otherwise tells the cost only as it ends, and not if it is killed.
func costQuestion(id string) string {
	return `{"type":"control_request","request_id":"` + id + `","request":{"subtype":"get_session_cost"}}`
}

type response struct {
	ID       string                `json:"request_id"`
	Response struct{ Text string } `json:"response"`
}

// meter counts a run's cost ahead of its result.
type meter struct {
	// session is the last total that was told, which includes the session's earlier runs.
	session task.USD
	counted task.USD
}

// read is what has been spent since the last answer. An answer that has no figure leaves it all to the result.
func (m *meter) read(answer response) (added task.USD) {
	var total task.USD
	_, figure, _ := strings.Cut(answer.Response.Text, "$") // the words before it differ between versions
	if _, err := fmt.Sscanf(figure, "%f", &total); err != nil || total < m.session {
		return 0
	}
	if answer.ID == afterStep {
		added = total - m.session
	}
	m.session, m.counted = total, m.counted+added
	return added
}

// settle is the part of a result's cost that has not been counted.
func (m *meter) settle(cost task.USD) task.USD {
	rest := max(0, cost-m.counted)
	m.counted = 0
	return rest
}
