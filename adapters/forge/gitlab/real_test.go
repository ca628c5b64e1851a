//go:build realtools

package gitlab_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pablo/adapters/forge/gitlab"
	"pablo/adapters/forge/gitlab/gitlabtest"
	"pablo/core/expect"
	"pablo/core/task"
)

func realTool(t testing.TB, parts ...string) string {
	path := filepath.Join(append([]string{os.Getenv("PABLO_TOOLS")}, parts...)...)
	if _, err := os.Stat(path); err != nil {
		t.Fatalf("PABLO_TOOLS must name the folder of test tools: %v", err)
	}
	return path
}

func realGlab(t testing.TB) string { return realTool(t, "forges", "bin", "glab") }

func TestRealGlabKeepsTheContracts(t *testing.T) { runContracts(t, realGlab) }

func TestRealGlabFailures(t *testing.T) { runFailures(t, realGlab) }

// The contracts leave these out, and the client is to see every request that pablo makes.
func TestRealClientKnowsTheOtherRequests(t *testing.T) {
	for _, test := range []func(*testing.T){
		TestMergeStatuses, TestEveryPageIsRead, TestMerging, TestSubmittingAReview, TestALabelIsAStatus, TestWhatAnIssuePointsTo, TestDoctorLearnsOfAReadOnlyToken,
	} {
		t.Run("", test)
	}
}

func TestRealGlabFollowsARename(t *testing.T) { playRename(t, worldWith(t, realGlab(t))) }

// Every host here is the fake's own address.
func TestRealGlabReachesAHostWithAPort(t *testing.T) {
	const login = "        api_protocol: http\n        token: " + gitlabtest.Token + "\n"
	for name, c := range map[string]struct{ settings, env string }{
		"in api_host":        {settings: "hosts:\n    127.0.0.1:\n        api_host: ADDRESS/lab\n" + login},
		"in its name":        {settings: "hosts:\n    ADDRESS:\n        subfolder: lab\n" + login},
		"in the environment": {env: "GITLAB_HOST=http://ADDRESS/lab API_PROTOCOL=http GITLAB_TOKEN=" + gitlabtest.Token},
		"in parts there":     {env: "GITLAB_HOST=127.0.0.1 GITLAB_API_HOST=ADDRESS GITLAB_SUBFOLDER=lab API_PROTOCOL=http GITLAB_TOKEN=" + gitlabtest.Token},
	} {
		t.Run(name, func(t *testing.T) {
			w := worldWith(t, realGlab(t))
			w.Configure(strings.ReplaceAll(c.settings, "ADDRESS", w.Address()))
			w.options.Env = append(w.options.Env, strings.Fields(strings.ReplaceAll(c.env, "ADDRESS", w.Address()))...)
			user, err := gitlab.NewForge(w.options).Login(t.Context(), task.Host(w.Address()+"/lab"))
			expect.OK(t, err)
			equal(t, "the user", user, string(gitlabtest.User))
		})
	}
}
