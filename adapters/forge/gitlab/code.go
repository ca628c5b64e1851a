package gitlab

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"pablo/core/task"
	"pablo/core/text"
)

const linesAbove = 3

var rangedSuggestion = text.Pattern("(?m)^([ \t]*```+[ \t]*suggestion):-(\\d{1,3})\\+(\\d{1,3})[ \t]*$")

// coverSuggestion puts a thread on the lines that its newest suggestion replaces. GitLab counts those from the line
// that was commented on, in each suggestion, while pablo applies a plain one to its thread's lines.
func coverSuggestion(thread *task.Thread) {
	for i := len(thread.Comments) - 1; i >= 0 && thread.Line > 0; i-- {
		comment := &thread.Comments[i]
		if _, plain := comment.Suggestion(); plain {
			return
		}
		at := rangedSuggestion().FindStringSubmatchIndex(comment.Body)
		if at == nil {
			continue
		}
		above, _ := strconv.Atoi(comment.Body[at[4]:at[5]]) // both are digits
		below, _ := strconv.Atoi(comment.Body[at[6]:at[7]])
		comment.Body = comment.Body[:at[3]] + comment.Body[at[1]:]
		if above+below > 0 {
			thread.StartLine, thread.Line = max(1, thread.Line-above), thread.Line+below
		}
		return
	}
}

// codeOf keeps the last of some lines of a diff.
func codeOf(lines []string, thread task.Thread) string {
	const longestLine = 500
	lines = lines[max(0, len(lines)-thread.LineCount()-linesAbove):]
	return strings.Join(each(lines, func(line string) string {
		return text.Cut(text.Clean(strings.TrimRight(line, "\r\n")), longestLine)
	}), "\n")
}

// readCode gives the open threads that lack it the code from their files, since only a recent GitLab sends any.
// A thread can do without, so a failure is none of the merge request's.
func (f *Forge) readCode(ctx context.Context, repo task.Repo, threads []task.Thread, places []*position) {
	const blobCost = 12
	type blob struct{ RawTextBlob string }
	files, of := map[string]*question{}, map[int]*question{}
	var questions []*question
	for i, thread := range threads {
		if thread.Resolved || thread.Line == 0 || thread.Code != "" {
			continue
		}
		commit := places[i].DiffRefs.HeadSha
		if thread.OnBase {
			commit = places[i].DiffRefs.BaseSha
		}
		key := fmt.Sprint(commit, places[i].FilePath)
		if files[key] == nil {
			files[key] = inProject(repo, `item:repository{page:blobs(ref:$ref,paths:$names,first:1){nodes{rawTextBlob}}}`, object{"ref": commit, "names": []string{places[i].FilePath}}, blobCost)
			questions = append(questions, files[key])
		}
		of[i] = files[key]
	}
	if f.ask(ctx, repo.Host, questions...) != nil {
		return
	}
	for i, q := range of {
		blobs, _ := pageOf[blob](repo.Host, q)
		for _, file := range blobs.Nodes {
			if lines := strings.Split(file.RawTextBlob, "\n"); threads[i].Line <= len(lines) {
				threads[i].Code = codeOf(each(lines[:threads[i].Line], func(line string) string { return " " + line }), threads[i])
			}
		}
	}
}
