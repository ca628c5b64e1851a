package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"golang.org/x/term"

	"pablo/core/engine"
	"pablo/core/text"
)

// streams are the process's own. Results go to out; progress, questions and errors to err.
type streams struct{ in, out, err *os.File }

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// canAsk reports whether a person is there to answer.
func (s streams) canAsk() bool { return isTerminal(s.in) && isTerminal(s.err) }

// print writes a result, ending it with a newline if it lacks one.
func (s streams) print(result string) { writeLines(s.out, result) }

// progress says what is taking a moment, but only to a person.
func (s streams) progress(doing string) {
	if isTerminal(s.err) {
		writeLines(s.err, doing+"…")
	}
}

func writeLines(f *os.File, lines string) {
	if lines != "" {
		fmt.Fprintln(f, strings.TrimSuffix(lines, "\n"))
	}
}

var errNoAnswer = errors.New("no answer was given, so nothing was done")

// ask reads one line, and gives up when ctx is done.
func (s streams) ask(ctx context.Context, question string) (string, error) {
	fmt.Fprint(s.err, question+" ")
	answered := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(s.in).ReadString('\n')
		answered <- strings.TrimSpace(line)
	}()
	select {
	case <-ctx.Done():
		fmt.Fprintln(s.err)
		return "", errNoAnswer
	case answer := <-answered:
		return answer, nil
	}
}

func (s streams) choose(ctx context.Context, ambiguous *engine.AmbiguousError) (engine.Candidate, error) {
	writeLines(s.err, text.Line(ambiguous.What)+":")
	for i, candidate := range ambiguous.Candidates {
		fmt.Fprintf(s.err, "  %d) %s\n", i+1, text.Line(candidate.Text))
	}
	answer, err := s.ask(ctx, "Which one?")
	if n, _ := strconv.Atoi(answer); err == nil && n >= 1 && n <= len(ambiguous.Candidates) {
		return ambiguous.Candidates[n-1], nil
	}
	return engine.Candidate{}, errNoAnswer
}
