package cilog

import (
	"strings"

	"pablo/core/text"
)

// gitlab follows the sections of GitLab's runner. In that of the job's script, each command is a step.
func (r *runner) gitlab(line string) (_ string, _ mark, known bool) {
	if rest, starts := strings.CutPrefix(line, "section_start:"); starts {
		_, name, _ := strings.Cut(rest, ":")
		switch {
		case name == "step_script" || name == "build_script":
			r.scripted = true
		case startsWithAny(name, "after_script", "archive_cache", "upload_artifacts", "cleanup_file_variables"):
			r.scripted = false
			return name, opensCleanUp, true
		}
		return "", chatter, true
	}
	switch reason, failed := strings.CutPrefix(line, "ERROR: Job failed"); {
	case strings.HasPrefix(line, "section_end:"):
		return "", chatter, true
	case r.scripted && strings.HasPrefix(line, "$ "):
		return line[len("$ "):], opensStep, true
	case failed && !text.HasAny(reason, "exit code", "exit status"): // a time limit, or the runner's own failure
		return line, complaint, true
	}
	return line, output, false
}

// gitea follows the runner of Gitea and Forgejo, which may name a step only once that has failed.
func gitea(line string) (_ string, _ mark, known bool) {
	sign, said, _ := strings.Cut(strings.TrimLeft(line, " "), " ")
	said = strings.TrimLeft(said, " ")
	switch {
	case sign == "⭐" && strings.HasPrefix(said, "Run Post "):
		return said[len("Run "):], opensCleanUp, true
	case sign == "⭐" && strings.HasPrefix(said, "Run "):
		return strings.TrimSpace(strings.TrimPrefix(said[len("Run "):], "Main ")), opensStep, true
	case sign == "✅" && strings.HasPrefix(said, "Success - "):
		return line, stepPassed, true
	case sign == "❌" && strings.HasPrefix(said, "Failure - "):
		return strings.TrimPrefix(said[len("Failure - "):], "Main "), namesFailedStep, true
	case sign == "🐳", sign == "🏁", startsWithAny(line, "exitcode '", "evaluating expression '", "expression '", "Writing entry to tarball ", "Extracting content "):
		return line, chatter, true
	}
	return line, output, false
}

// jenkins follows a pipeline, in which each shell script is a step.
func (r *runner) jenkins(line string) (_ string, _ mark, known bool) {
	switch {
	case line == "[Pipeline] { (Declarative: Post Actions)", line == "[Pipeline] End of Pipeline":
		r.traced, r.posting = false, true
		return line, opensCleanUp, true
	case strings.HasPrefix(line, "[Pipeline] "), strings.HasSuffix(line, " skipped due to earlier failure(s)"):
		r.traced = line == "[Pipeline] sh" && !r.posting
		return line, chatter, true
	case r.traced && strings.HasPrefix(line, "+ "):
		r.traced = false
		return line[len("+ "):], opensStep, true
	}
	return line, output, false
}
