package lifecycle

import (
	"pablo/core/lists"
	"pablo/core/task"
)

// Permit checks [autonomy] for an action that is not a state's effect. It returns ConsentGiven, or else asks the user or
// records the refusal. An answer holds until the question's evidence changes.
func (s *Step) Permit(level Level, cause task.Cause, question task.Question) task.Consent {
	earlier, _ := s.Question(question.Topic)
	same := earlier.Evidence == question.Evidence
	switch {
	case cause.By == task.ByUser, level == Do, level == Tell:
		s.forgetQuestion(question.Topic)
		return task.ConsentGiven
	case level == Never && same && earlier.Consent == task.ConsentNever, level == Ask && same && earlier.Consent != task.ConsentNever:
		return earlier.Consent
	}
	s.Withdraw(question.Topic)
	if level == Never {
		question.Consent = task.ConsentNever
		s.Notef("did not %s, since [autonomy] says never", question.What)
	} else {
		question.Consent = task.ConsentAsked
		s.Notef("asked before it would %s", question.What)
	}
	s.task.Questions = append(s.task.Questions, question)
	return question.Consent
}

// Question finds the one on a topic, answered or not.
func (s TaskView) Question(topic task.Topic) (task.Question, bool) {
	return lists.Find(s.task.Questions, func(q task.Question) bool { return q.Topic == topic })
}

// Withdraw takes back a question that events have overtaken, or forgets its answer.
func (s *Step) Withdraw(topic task.Topic) {
	if question, _ := s.Question(topic); question.Consent == task.ConsentAsked {
		s.Notef("no longer asks whether to %s", question.What)
	}
	s.forgetQuestion(topic)
}

// RecordAttempt records an attempt at an allowed action, so that one that keeps failing is retried with back-off.
func (s *Step) RecordAttempt(topic task.Topic) {
	s.task.Questions = lists.Map(s.task.Questions, func(question task.Question) task.Question {
		if question.Topic == topic {
			question.Attempts++
			question.RetryAt = s.Now.Add(Backoff(question.Attempts))
		}
		return question
	})
}

func (s *Step) forgetQuestion(topic task.Topic) {
	s.task.Questions = lists.Filter(s.task.Questions, func(q task.Question) bool { return q.Topic != topic })
}

func (s *Step) withdrawQuestions() {
	for _, question := range s.task.Questions {
		if !aboutHold(question) {
			s.Withdraw(question.Topic)
		}
	}
}

// Asking reports whether anything waits for consent.
func (s TaskView) Asking() bool { return len(s.Asked()) > 0 || len(s.openQuestions()) > 0 }

func (s TaskView) openQuestions() []task.Question {
	return lists.Filter(s.task.Questions, func(q task.Question) bool { return q.Consent == task.ConsentAsked })
}

func (s *Step) answerQuestions(approve bool) {
	s.task.Questions = lists.Map(s.task.Questions, func(question task.Question) task.Question {
		switch {
		case question.Consent != task.ConsentAsked:
		case approve:
			question.Consent = task.ConsentGiven
			s.Notef("you allowed it to %s", question.What)
		default:
			question.Consent = task.ConsentDenied
			s.Notef("you did not allow it to %s", question.What)
		}
		return question
	})
}

func (s TaskView) questionFlags() []task.Flag {
	return lists.Map(s.openQuestions(), func(question task.Question) task.Flag {
		if question.By != "" {
			return flagf(task.FlagQuestion, string(question.Topic)+string(question.Evidence), "%s asks: %s", question.By, question.Words)
		}
		return flagf(task.FlagConsent, string(question.Topic)+string(question.Evidence), "may pablo %s? `pablo approve` or `pablo deny`", question.What)
	})
}
