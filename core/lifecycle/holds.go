package lifecycle

import (
	"fmt"
	"strings"

	"pablo/core/task"
)

const holdTopics = "run-"

func holdTopic(id task.RunID) task.Topic { return task.Topic(fmt.Sprint(holdTopics, id)) }

// aboutHold reports whether a question is about a held run. Only an answer or the run's end removes such a question.
func aboutHold(question task.Question) bool {
	return strings.HasPrefix(string(question.Topic), holdTopics)
}

// seeHold keeps a question open for as long as a run is held at one of its phases. A push has a question of its own.
func (s *Step) seeHold(run task.RunSummary) {
	topic := holdTopic(run.ID)
	s.forgetQuestion(topic)
	if kind := run.Hold.Kind; kind != task.HoldBlocked && kind != task.HoldAfter {
		return
	}
	question := task.Question{Topic: topic, Evidence: task.Evidence(fmt.Sprint(s.Now.UnixNano())), Consent: task.ConsentAsked}
	why := run.Hold.Why
	if run.Hold.Question != "" {
		question.By, question.Words, why = run.Hold.Agent, run.Hold.Question, string(run.Hold.Agent)+" has a question"
	}
	question.What = fmt.Sprintf("go on with the held %s (%s)", run.Name, why)
	s.Notef("held %s (run %d), since %s", run.Name, run.ID, why)
	s.task.Questions = append(s.task.Questions, question)
}

// HoldAnswer is what the user has said about a held run.
func (s TaskView) HoldAnswer(id task.RunID) task.Consent {
	question, _ := s.Question(holdTopic(id))
	return question.Consent
}
