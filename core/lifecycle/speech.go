package lifecycle

import (
	"strings"
	"unicode"
)

// speech is whom a comment is for, going by its own words: not those that it quotes, nor its code.
type speech struct {
	// opening is its first line, shortened.
	opening string
	// command is set for one such as /deploy, which is for a bot.
	command bool
	// to are the accounts and teams that it begins by naming, and mentions all that it names.
	to, mentions []string
}

func hear(body string) speech {
	var said speech
	fenced, addressing := false, true
	for line := range strings.Lines(body) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "```") {
			fenced = !fenced
			continue
		}
		if fenced || line == "" || line[0] == '>' {
			continue
		}
		words := strings.Fields(line)
		if said.opening == "" {
			said.opening, said.command = shorten(line), isCommand(words[0])
		}
		for _, word := range words {
			name, isMention := mention(word)
			if isMention {
				said.mentions = append(said.mentions, name)
			}
			addressing = addressing && (isMention || containsFold([]string{"cc", "cc:", "fyi", "hey", "hi", "ping", "and", "&"}, strings.TrimRight(word, ",")))
			if addressing && isMention {
				said.to = append(said.to, name)
			}
		}
	}
	if said.opening == "" { // nothing but code, such as a suggested change
		said.opening = shorten(strings.Join(strings.Fields(body), " "))
	}
	return said
}

// isCommand tells /retest from a sentence that begins with a path.
func isCommand(word string) bool {
	name, slashed := strings.CutPrefix(word, "/")
	return slashed && name != "" && !strings.ContainsFunc(name, func(r rune) bool { return !inName(r) && r != ':' })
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
