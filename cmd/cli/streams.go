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

	"pablo/core/lookup"
	"pablo/core/text"
)

// streams are the process's own. Results go to out; progress, questions and errors to err.
type streams struct{ in, out, err *os.File }

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// canAsk reports whether a person is there to answer.
func (s streams) canAsk() bool { return isTerminal(s.in) && isTerminal(s.err) }

// print writes a result, ending it with a newline if it lacks one.
func (a *app) print(result string) { a.writeLines(a.out, result) }

// say writes to stderr, for anything that is not the command's result.
func (a *app) say(remark string) { a.writeLines(a.err, remark) }

// hint tells a person what they can do next.
func (a *app) hint(format string, args ...any) {
	if isTerminal(a.err) {
		a.say(a.printer(a.err).Hint(fmt.Sprintf(format, args...)))
	}
}

func (a *app) writeLines(f *os.File, lines string) {
	if lines != "" {
		a.endProgress()
		fmt.Fprintln(f, strings.TrimSuffix(lines, "\n"))
	}
}

// progress shows a person what is taking a moment, until the next thing is written.
func (a *app) progress(doing string) {
	switch {
	case !isTerminal(a.err):
	case a.getenv("TERM") == "dumb":
		a.say(doing + "…")
	default:
		a.endProgress()
		a.progressing.Store(true)
		// The cursor goes back, so that ssh asking for a passphrase writes over it.
		fmt.Fprint(a.err, a.printer(a.err).Progress(doing)+"\r")
	}
}

func (a *app) endProgress() {
	if a.progressing.Swap(false) {
		fmt.Fprint(a.err, "\r\x1b[K")
	}
}

var errNoAnswer = errors.New("no answer was given, so nothing was done")

// ask reads one line, and gives up when ctx is done.
func (a *app) ask(ctx context.Context, question string) (string, error) {
	a.endProgress()
	fmt.Fprint(a.err, question+" ")
	answered := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(a.in).ReadString('\n')
		answered <- strings.TrimSpace(line)
	}()
	select {
	case <-ctx.Done():
		fmt.Fprintln(a.err)
		return "", errNoAnswer
	case answer := <-answered:
		return answer, nil
	}
}

func (a *app) choose(ctx context.Context, ambiguous *lookup.AmbiguousError) (lookup.Candidate, error) {
	a.say(text.Line(ambiguous.What) + ":")
	for i, candidate := range ambiguous.Candidates {
		fmt.Fprintf(a.err, "  %d) %s\n", i+1, text.Line(candidate.Text))
	}
	answer, err := a.ask(ctx, "Which one?")
	if n, _ := strconv.Atoi(answer); err == nil && n >= 1 && n <= len(ambiguous.Candidates) {
		return ambiguous.Candidates[n-1], nil
	}
	return lookup.Candidate{}, errNoAnswer
}
