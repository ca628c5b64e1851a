package harness

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"pablo/core/agent"
	"pablo/core/text"
)

const (
	statusPaymentRequired = 402
	statusTooManyRequests = 429
	maxProviderWords      = 2 << 10
)

// ProviderError is a model provider's refusal, in its own words.
type ProviderError struct {
	// Status is the HTTP status, or zero if the harness does not tell.
	Status  int
	Message string
	// Body is the provider's whole reply, which may name a cause that Message does not.
	Body string
	// Spent is set where the harness itself has found that a quota or a limit is the cause.
	Spent bool
}

// Refusal is for a harness that tells the status only within the provider's words.
func Refusal(words string) *ProviderError {
	refusal := &ProviderError{Message: words}
	if match := statusPattern().FindStringSubmatch(words); match != nil {
		refusal.Status, _ = strconv.Atoi(match[2]) // the pattern takes only digits
		refusal.Message = cmp.Or(strings.TrimPrefix(words, match[0]), words)
	}
	return refusal
}

var statusPattern = text.Pattern(`(^|API Error: |unexpected status |last status: )([45]\d\d)\b:? ?`)

func (e *ProviderError) Error() string {
	what := "the model's provider failed"
	if e.Status != 0 {
		what = fmt.Sprintf("the model's provider answered %d", e.Status)
	}
	if e.Unwrap() != nil {
		what = agent.ErrQuotaSpent.Error() + "; " + what
	}
	return what + ": " + text.Cut(text.Line(e.Message), maxProviderWords)
}

// Unwrap gives agent.ErrQuotaSpent if other runs would be refused too. Not all providers say so with a 429.
func (e *ProviderError) Unwrap() error {
	words := strings.ToLower(e.Message + " " + e.Body)
	spent := text.HasAny(words,
		"insufficient_quota", "quota exceeded", "current quota", "credit balance", "insufficient balance", "insufficient credits",
		"usage limit", "usagelimit", "hit your", "out of credits", "out of usage", "out of extra usage", "too many requests",
	)
	if spent || e.Spent || e.Status == statusTooManyRequests || e.Status == statusPaymentRequired {
		return agent.ErrQuotaSpent
	}
	return nil
}
