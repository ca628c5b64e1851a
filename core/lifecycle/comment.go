package lifecycle

import (
	"slices"
	"strings"
	"unicode"

	"pablo/core/lists"
	"pablo/core/task"
)

// parsedComment is a comment with whom it is for, going by its own words and not by its quotes or code blocks.
type parsedComment struct {
	task.Comment
	// firstLine is shortened.
	firstLine string
	// command is set for one such as /deploy, which is for a bot.
	command bool
	// besides are the @names on its lines that are no commands.
	besides []string
	// to are the @names that it begins with, and mentions are all of its @names.
	to, mentions []string
	// greets is set if a word such as "cc", or a comma after a name, shows that to are people.
	greets bool
	// rest are the words after to.
	rest []string
}

func parseComment(comment task.Comment) parsedComment {
	parsed := parsedComment{Comment: comment}
	fenced := false
	for line := range strings.Lines(comment.Body) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "```") {
			fenced = !fenced
			continue
		}
		if fenced || line == "" || line[0] == '>' {
			continue
		}
		words := strings.Fields(line)
		if parsed.firstLine == "" {
			parsed.firstLine, parsed.command = shorten(line), isCommand(words)
		}
		before := len(parsed.mentions)
		for _, word := range words {
			parsed.add(word)
		}
		if !isCommand(words) {
			parsed.besides = append(parsed.besides, parsed.mentions[before:]...)
		}
	}
	if parsed.firstLine == "" { // nothing but code, such as a suggested change
		parsed.firstLine = shorten(strings.Join(strings.Fields(comment.Body), " "))
	}
	return parsed
}

func (c *parsedComment) add(word string) {
	name, isMention := mention(word)
	if isMention {
		c.mentions = append(c.mentions, name)
	}
	switch bare := strings.ToLower(strings.Trim(word, ",.:;!?")); {
	case len(c.rest) > 0:
		c.rest = append(c.rest, bare)
	case isMention:
		c.to = append(c.to, name)
		// A capital suggests an annotation, as in "@Override, too".
		c.greets = c.greets || strings.HasSuffix(word, ",") && name == strings.ToLower(name)
	case oneOf(bare, "cc /cc fyi hey hi ping"):
		c.greets = true
	case !oneOf(bare, "and &"):
		c.rest = []string{bare}
	}
}

// addressesPeople reports whether the @names that begin the comment are people, and not code such as "@Override" or
// "@types/node". They are if one has taken part in the pull request, or the words around them speak to somebody.
func (c parsedComment) addressesPeople(participants []string) bool {
	switch {
	case len(c.to) == 0:
		return false
	case c.greets, slices.ContainsFunc(c.to, func(name string) bool { return lists.ContainsFold(participants, name) }):
		return true
	case len(c.rest) == 0, c.rest[0] == "this":
		return c.to[0] == strings.ToLower(c.to[0])
	case len(c.rest) > 1 && oneOf(c.rest[0], "is are was do does did can could will would should have has"):
		return oneOf(c.rest[1], "you your we i this that it there") // "is this right?", but not "is missing"
	default:
		return oneOf(c.rest[0], "you your i we what why how who any please pls ptal wdyt thoughts hello thanks see take review rebase")
	}
}

// onlyPointsToThreads reports whether a review's text says no more than "a few nits below".
func (c parsedComment) onlyPointsToThreads() bool {
	const mostWords = 6
	return len(c.mentions) == 0 && len(c.rest) <= mostWords && !strings.Contains(c.Body, "?") &&
		slices.ContainsFunc(c.rest, func(word string) bool {
			return oneOf(strings.TrimSuffix(word, "s"), "below inline nit comment note suggestion question thing thought")
		})
}

// onlySaysItWorks reports whether a comment is a verdict such as "Tested on staging, works fine", with no word besides.
func (c parsedComment) onlySaysItWorks() bool {
	const (
		verdicts = "works good fine lgtm passed passes verified approved +1 👍 ✅ 🎉"
		padding  = "it this all everything is looks and for to me as expected now well great tested qa on in staging locally thanks thank you -"
	)
	isVerdict := func(word string) bool { return oneOf(word, verdicts) }
	return !strings.ContainsAny(c.Body, "?`") && slices.ContainsFunc(c.rest, isVerdict) &&
		!slices.ContainsFunc(c.rest, func(word string) bool { return !isVerdict(word) && !oneOf(word, padding) })
}

func oneOf(word, list string) bool {
	for listed := range strings.FieldsSeq(list) {
		if listed == word {
			return true
		}
	}
	return false
}

// isCommand tells a line such as "/deploy staging" from a sentence that begins with a path, and from /cc, which speaks to people.
func isCommand(words []string) bool {
	name, slashed := strings.CutPrefix(words[0], "/")
	if !slashed || name == "" || oneOf(name, "cc tmp etc usr var opt home root proc") || strings.ContainsFunc(name, func(r rune) bool { return !inName(r) && r != ':' }) {
		return false
	}
	return !slices.ContainsFunc(words[1:], marksSentence)
}

func marksSentence(word string) bool {
	const marks = "is are was were has have does did can could should would will must not no still now also the a an it this that " +
		"returns gives throws fails needs seems looks takes shows redirects crashes hangs broke broken missing"
	word = strings.ToLower(strings.TrimRight(word, ",.:;!"))
	return oneOf(word, marks) || strings.HasSuffix(word, "?") || strings.HasSuffix(word, "n't") || strings.HasSuffix(word, "n’t")
}

func mention(word string) (name string, found bool) {
	name, found = strings.CutPrefix(strings.TrimLeft(word, "(*_["), "@")
	if end := strings.IndexFunc(name, func(r rune) bool { return !inName(r) && r != '/' }); end >= 0 {
		name = name[:end]
	}
	return name, found && name != ""
}

func inName(r rune) bool {
	return r < unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r) || r == '-' || r == '_')
}

func shorten(line string) string {
	const most = 120
	count := 0
	for i := range line {
		count++
		if count > most {
			return line[:i] + "…"
		}
	}
	return line
}
