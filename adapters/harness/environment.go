package harness

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"

	"pablo/core/agent"
)

// The variables that tell an agent's process who it is.
const (
	AgentVariable   = "PABLO_AGENT"
	SessionVariable = "PABLO_SESSION"
)

// GitLocation names the variables that would point git at another checkout, as they do when pablo is called from a hook.
func GitLocation() []string {
	return []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"}
}

// withheld lists the inherited variables that an agent does not get. Model providers' keys are not among them.
func withheld(keep []string) []string {
	return slices.DeleteFunc(append(GitLocation(),
		"GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN", "GH_PAT", "GITHUB_PAT",
		"GITHUB_PERSONAL_ACCESS_TOKEN", "HOMEBREW_GITHUB_API_TOKEN", "JIRA_API_TOKEN", "LINEAR_API_KEY", "LINEAR_API_TOKEN",
		"SSH_AUTH_SOCK", "SSH_AGENT_PID", "SSH_ASKPASS",
		// pablo may have been called from a session of Claude Code's, whose editor and messages are not the agent's.
		"CLAUDECODE", "CLAUDE_PID", "CLAUDE_EFFORT", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_SESSION_ID", "CLAUDE_CODE_SESSION_ATTENDED",
		"CLAUDE_CODE_CHILD_*", "CLAUDE_CODE_MESSAGING_*",
		// These would overrule gitSettings.
		"GIT_CONFIG_PARAMETERS", "GIT_ALLOW_PROTOCOL",
	), func(name string) bool { return slices.Contains(keep, name) })
}

// Withholding keeps more logins from a harness's agents, beside those that no agent ever gets.
func Withholding(h agent.Harness, variables []string) agent.Harness {
	always := withheld(nil)
	var blanks []string
	for _, name := range variables {
		if !slices.Contains(always, name) {
			blanks = append(blanks, name+"=")
		}
	}
	if len(blanks) == 0 {
		return h
	}
	return withholding{h, blanks}
}

type withholding struct {
	agent.Harness
	blanks []string
}

func (w withholding) Run(ctx context.Context, request agent.Request, emit func(agent.Event)) error {
	request.Env = slices.Concat(request.Env, w.blanks)
	return w.Harness.Run(ctx, request, emit)
}

// environment keeps an agent from acting as the user by mistake or by suggestion.
// An agent with a shell can undo it, and then meets the sandbox.
func environment(request agent.Request, emptyDir string) []string {
	return append(gitSettings(),
		AgentVariable+"="+string(request.Name),
		SessionVariable+"="+string(request.Session),
		"EDITOR=true", "VISUAL=true", "GIT_EDITOR=true", "GIT_SEQUENCE_EDITOR=true",
		"GIT_PAGER=cat", "GIT_TERMINAL_PROMPT=0", "GIT_ASKPASS=",
		// An agent's `git status` must not take the index lock from under the person in that worktree.
		"GIT_OPTIONAL_LOCKS=0",
		"GH_CONFIG_DIR="+emptyDir, "GH_PROMPT_DISABLED=1", "GLAB_CONFIG_DIR="+emptyDir,
	)
}

// gitSettings come after any that the user has in the environment.
func gitSettings() []string {
	const refusal = "agents-may-not-push"
	settings := [][2]string{
		{"credential.helper", ""},
		// Every address starts with the empty string, so every push goes to a transport that is forbidden.
		{"url." + refusal + "://.pushInsteadOf", ""},
		{"protocol." + refusal + ".allow", "never"},
		// A key on disk is a login too, and git does not rewrite a remote's own pushurl.
		{"protocol.ssh.allow", "never"},
		// Signing would fail with no ssh agent, or ask for a passphrase.
		{"commit.gpgSign", "false"},
		{"tag.gpgSign", "false"},
	}
	next, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT")) // none, if it is not a number
	var env []string
	for _, setting := range settings {
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", next, setting[0]), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", next, setting[1]))
		next++
	}
	return append(env, "GIT_CONFIG_COUNT="+strconv.Itoa(next))
}
