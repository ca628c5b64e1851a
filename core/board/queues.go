package board

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// Queues is the message for a team's chat: what waits for a review, a separator, what waits for QA.
// It is plain text, since pasted markup would show as typed.
func (b Board) Queues() string {
	var review, qa []Card
	for _, card := range b.Cards() {
		if card.InReviewQueue {
			review = append(review, card)
		}
		if card.InQAQueue {
			qa = append(qa, card)
		}
	}
	return queue("👀 Waiting for review", review) + "\n──────────\n\n" + queue("🧪 Waiting for QA", qa)
}

func queue(heading string, cards []Card) string {
	if len(cards) == 0 {
		return heading + ": nothing\n"
	}
	var out strings.Builder
	out.WriteString(heading + "\n")
	for _, card := range cards {
		title := card.PR.Title
		if card.Issue != nil && !containsKey(title, card.Label()) {
			title = card.Label() + " " + title
		}
		fmt.Fprintf(&out, "• %s\n   %s\n", withoutChatMentions(title), card.PR.URL)
	}
	return out.String()
}

// containsKey looks for the whole key: WEB-12 does not mention WEB-1.
func containsKey(title, key string) bool {
	parts := strings.Split(strings.ToLower(title), strings.ToLower(key))
	return len(parts) > 1 && slices.ContainsFunc(parts[1:], func(rest string) bool { return strings.IndexFunc(rest, unicode.IsDigit) != 0 })
}

var chatMention = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)<[!@]|@(?:channel|here|everyone)`) })

// withoutChatMentions breaks up @channel and the like, so that a pasted title notifies nobody.
func withoutChatMentions(title string) string {
	return chatMention().ReplaceAllStringFunc(title, func(call string) string { return call[:1] + " " + call[1:] })
}
