package tomlfile

import (
	"errors"
	"strings"

	"github.com/BurntSushi/toml"
)

// Parse returns the top-level table. Its error is a *fault.ConfigError.
func Parse(file, content string) (Node, error) {
	content = strings.TrimLeft(content, "\ufeff")
	var values map[string]any
	meta, err := toml.Decode(content, &values)
	if err != nil {
		return Node{}, explainSyntax(file, content, err)
	}
	return Node{File: file, Value: values, content: content, outline: outlineOf(content, meta.Keys())}, nil
}

// explainSyntax gives the likely cause and its cure, where the line shows one.
func explainSyntax(file, content string, err error) error {
	syntax, ok := errors.AsType[toml.ParseError](err)
	if !ok {
		return Place{File: file}.Errorf("%v", err)
	}
	lines := strings.Split(content, "\n")
	number := min(max(syntax.Position.Line, 1), len(lines))
	if start := syntax.Position.Start; start > 0 && start < len(content) {
		// The library counts a line that ends too early as the next one.
		number = 1 + strings.Count(content[:start], "\n")
	}
	at, line := Place{File: file, Line: number}, lines[number-1]
	_, value, assigns := strings.Cut(line, "=")
	value = strings.TrimSpace(value)
	switch {
	case strings.Contains(syntax.Message, "already"):
		return at.Errorf("%s Keep only one.", syntax.Message)
	case strings.HasPrefix(line, "```"):
		return at.Errorf("this is not valid TOML: the line is a Markdown fence that was copied along; remove it")
	case strings.ContainsAny(line, "“”„‘’«»"):
		return at.Errorf(`this is not valid TOML: replace the curly quotes with straight ones (")`)
	case strings.ContainsAny(line, "\u00a0\u202f\u200b\u3000\ufeff"):
		return at.Errorf("this is not valid TOML: the line holds a no-break or invisible space; type it again")
	case assigns && value != "" && !strings.ContainsAny(value, `"'[{`):
		return at.Errorf("this is not valid TOML: %s; text and durations go in quotes", syntax.Message)
	default:
		return at.Errorf("this is not valid TOML: %s", syntax.Message)
	}
}
