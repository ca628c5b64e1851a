package command

import (
	"path/filepath"

	"pablo/adapters/harness"
	"pablo/core/agent"
	"pablo/core/sandbox"
)

// needs takes a file among the arguments for the script that the program is to run.
func needs(profile agent.Profile) sandbox.Needs {
	needed := sandbox.Needs{Variables: harness.ProviderKeys()}
	for _, word := range profile.Command {
		if filepath.IsAbs(word) {
			needed.Programs = append(needed.Programs, word)
		}
	}
	return harness.WithProvider(needed, profile.Model)
}
