package cilog

import (
	"slices"
	"strings"

	"pablo/core/text"
)

// mark is what a line means to the CI runner that has written the log.
type mark int

const (
	// output is what the job's own commands print.
	output mark = iota
	// chatter is the runner's, and says nothing of the job.
	chatter
	// script is a further line of a step's command, and setting one of its inputs or variables.
	script
	setting
	// opensStep has the step's command, and opensCleanUp begins what follows the job's last step.
	opensStep
	opensCleanUp
	// heading is the title of a group, which the next line may show to be a step.
	heading
	// complaint is an error that the runner has picked out.
	complaint
	stepPassed
	stepFailed
	// namesFailedStep is stepFailed with the command, in place of a line to keep.
	namesFailedStep
)

// runner follows the steps in a log of GitHub Actions, GitLab, Gitea, Travis CI, Jenkins or Azure Pipelines. Any other log is one step.
type runner struct {
	// command is what a group called "Run …" runs, until the next line shows whether that is a step.
	command string
	// within is the mark of the lines that follow, inside a step's header.
	within mark
	// timed is set after the line with which Travis announces a command. Yarn echoes its own in the same way.
	timed bool
	// quoting counts down the lines over which Travis may repeat a command, before it says how that has ended.
	quoting int
	// scripted is set where "$ " begins a step: in GitLab's section for the job's script, and in a log that begins so.
	scripted, begun bool
	// traced is set where Jenkins has begun a script, which echoes its commands after a "+", and posting after its last stage.
	traced, posting bool
}

// read takes each line in turn, and returns it without the runner's markup.
func (r *runner) read(raw string) (line string, _ mark) {
	line = strings.TrimRight(withoutTimestamp(raw), " \t\r\n")
	if !r.begun {
		r.begun, r.scripted = true, strings.HasPrefix(line, "$ ")
	}
	command := r.command
	r.command = ""
	name, rest, isMarkup := cutMarkup(line)
	switch {
	case isMarkup:
		r.within = output
	case (command != "" || r.within == script) && startsWithAny(line, "with:", "env:", "shell: "):
		r.within = setting
	case command != "" && line == command:
		r.within = script
	}
	switch {
	// A script may open a group called "Run tests" too, but only a step's begins with its script or settings.
	case command != "" && (r.within != output || name == "endgroup"):
		return command, opensStep
	case isMarkup:
		return r.markup(name, rest)
	case r.within != output:
		return line, r.within
	case line == "Post job cleanup." || line == "Cleaning up orphan processes":
		return line, opensCleanUp
	}
	if line, mark, known := r.gitlab(line); known {
		return line, mark
	}
	if line, mark, known := gitea(line); known {
		return line, mark
	}
	if line, mark, known := r.jenkins(line); known {
		return line, mark
	}
	return r.travis(line)
}

// cutMarkup takes "##[error]text" apart, or "::error file=a::text", which Gitea's runner leaves as the job has printed it.
func cutMarkup(line string) (name, rest string, is bool) {
	if marked, is := strings.CutPrefix(line, "##["); is {
		return strings.Cut(marked, "]")
	}
	if marked, is := strings.CutPrefix(line, "::"); is {
		name, rest, is = strings.Cut(marked, "::")
		name, _, _ = strings.Cut(name, " ")
		return name, rest, is && slices.Contains([]string{"group", "endgroup", "error", "warning", "debug", "add-matcher", "remove-matcher"}, name)
	}
	return "", "", false
}

// markup is that of GitHub Actions, and of Azure Pipelines, whose steps are sections.
func (r *runner) markup(name, rest string) (string, mark) {
	switch {
	case name == "group" && strings.HasPrefix(rest, "Run "):
		r.command = rest[len("Run "):]
		return rest, heading
	case name == "section" && strings.HasPrefix(rest, "Starting: "):
		return rest[len("Starting: "):], opensStep
	case name == "error" && (strings.HasPrefix(rest, "Process completed with exit code") || strings.Contains(rest, " exited with code '")):
		return rest, stepFailed
	case name == "error":
		return rest, complaint
	case name == "group", name == "warning":
		return rest, output
	}
	return rest, chatter
}

func (r *runner) travis(line string) (string, mark) {
	const longestCommand = 40
	timed := r.timed
	r.timed = strings.HasPrefix(line, "travis_") || timed && line == ""
	if timed && strings.HasPrefix(line, `The command "`) {
		r.quoting = longestCommand
	}
	quoting := r.quoting > 0
	r.quoting = max(0, r.quoting-1)
	switch {
	case startsWithAny(line, "travis_", "[command]", "Done. Your build exited"):
		r.quoting = 0
		return line, chatter
	case timed && strings.HasPrefix(line, "$ "):
		return line[len("$ "):], opensStep
	case !quoting && !strings.HasPrefix(line, `The command "`):
		return line, output
	case strings.HasSuffix(line, `" exited with 0.`):
		r.quoting = 0
		return line, stepPassed
	case text.HasAny(line, `" exited with `, `" failed and exited with `):
		r.quoting = 0
		return line, stepFailed
	case !quoting || strings.Contains(line, `" failed`): // it is tried again
		r.quoting = 0
		return line, output
	}
	return line, setting
}
