package supervise

import (
	"path/filepath"
	"slices"
	"strings"

	"pablo/core/agent"
)

// distrust keeps a stranger's checkout from choosing what its reader is told, or what is run to read it.
// The guide for agents, and any script that agents.command names by a relative path, are the user's own checkout's.
func (s *running) distrust(request agent.Request) agent.Request {
	clone := s.checkouts.Clone(s.task)
	request.GuideDir, request.Profile.Command = clone, slices.Clone(request.Profile.Command)
	for i, word := range request.Profile.Command {
		program := i == 0 && strings.Contains(word, "/")
		script := i > 0 && word != "." && strings.ContainsAny(word, "./") && s.disk.Exists(filepath.Join(request.Dir, word))
		if (program || script) && !filepath.IsAbs(word) {
			request.Profile.Command[i] = filepath.Join(clone, word)
		}
	}
	return request
}
