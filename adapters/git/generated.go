package git

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"pablo/core/git"
	"pablo/core/task"
)

// Generated asks the attributes, and for a file of which they say nothing, its first lines.
func (c *Client) Generated(ctx context.Context, dir string, at task.SHA, paths []string) (generated []string, _ error) {
	if err := checkCommits(at); err != nil || len(paths) == 0 {
		return nil, err
	}
	out, err := c.run(ctx, call{dir: dir, args: []string{"check-attr", "-z", "--stdin", "linguist-generated"}, stdin: strings.Join(paths, "\x00")})
	if err != nil {
		return nil, err
	}
	var unsaid []string
	for answer := range slices.Chunk(records(out), 3) {
		switch answer[len(answer)-1] {
		case "set", "true":
			generated = append(generated, answer[0])
		case "unspecified":
			unsaid = append(unsaid, ":(literal)"+answer[0])
		}
	}
	const pathsAtOnce = 1000
	grep := []string{"grep", "-z", "-n", "-I", "-F", "--max-count=1", "--no-color", "--no-column", "--no-recurse-submodules", "-e", "DO NOT EDIT", "-e", "@generated", string(at), "--"}
	for some := range slices.Chunk(unsaid, pathsAtOnce) {
		out, err := c.run(ctx, call{dir: dir, args: slices.Concat(grep, some)})
		if err != nil && !answeredNo(err) {
			return generated, err
		}
		for match := range strings.Lines(out) {
			path, rest, _ := strings.Cut(strings.TrimPrefix(match, string(at)+":"), "\x00")
			digits, line, _ := strings.Cut(rest, "\x00")
			if number, _ := strconv.Atoi(digits); git.SaysGenerated(number, line) {
				generated = append(generated, path)
			}
		}
	}
	return generated, nil
}
