package linear_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pablo/adapters/contract"
	"pablo/adapters/harness/harnesstest"
	"pablo/adapters/tracker/linear"
	"pablo/adapters/tracker/linear/lineartest"
	"pablo/adapters/tracker/trackerkit"
	"pablo/adapters/tracker/trackertest"
	"pablo/core/task"
	"pablo/core/tracker"
)

func TestMain(m *testing.M) {
	lineartest.RunAsStandIn()
	os.Exit(m.Run())
}

func newWorld(t *testing.T) contract.CLIWorld {
	return contract.CLIWorld{Server: lineartest.New(t), New: func(options trackerkit.Options) contract.CLITracker { return linear.New(options) }}
}

func withIssue(t *testing.T) (contract.CLIWorld, task.IssueRef) {
	t.Parallel()
	w := newWorld(t)
	return w, w.AddIssue("Round the total", "")
}

// rewriting is the Fault of a reply in which one text has become another.
func rewriting(old, now string) trackertest.Fault {
	return func(_ trackertest.Call, answer func() trackertest.Reply) trackertest.Reply {
		reply := answer()
		reply.Stdout = strings.ReplaceAll(reply.Stdout, old, now)
		return reply
	}
}

func TestContract(t *testing.T) {
	t.Parallel()
	contract.TrackerCLI(t, newWorld)
}

func TestParse(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"eng-12": "ENG-12",
		"https://linear.app/acme/issue/ENG-12/fix-1-thing#comment-9": "acme ENG-12",
		"linear.app/Acme/issue/ops-4":                                "acme OPS-4",
		"https://linear.app/acme/project/eng-12":                     "",
		"https://linear.example/acme/issue/ENG-12":                   "",
		"OPS-4": "",
	} {
		ref, _ := linear.New(trackerkit.Options{}).Parse(text, tracker.Scope{Keys: []string{"ENG"}})
		if got := strings.TrimSpace(ref.Site + " " + string(ref.Key)); got != want {
			t.Errorf("%q is %q, want %q", text, got, want)
		}
	}
}

func TestTheProjectsFolderChoosesTheWorkspaceButNotTheServer(t *testing.T) {
	w, added := withIssue(t)
	clone, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for folder, want := range map[string]string{clone: clone, filepath.Join(clone, "gone"): "/"} {
		ref, _ := w.Tracker().Parse(string(added.Key), tracker.Scope{Folder: folder})
		issue, err := w.Tracker().Read(t.Context(), ref)
		_, setErr := w.Tracker().SetStatus(t.Context(), issue.Ref, "In QA")
		if err := errors.Join(err, setErr); err != nil {
			t.Fatal(err)
		}
		for _, call := range w.Calls() {
			if call.Folder != want || !slices.Contains(call.Env, "LINEAR_GRAPHQL_ENDPOINT="+os.Getenv("LINEAR_GRAPHQL_ENDPOINT")) {
				t.Errorf("for %s, linear ran in %s, or with its endpoint unset", folder, call.Folder)
			}
		}
	}
}

func TestAWorkspacesOldNameStillWorks(t *testing.T) {
	w, ref := withIssue(t)
	ref.Site = "old-" + lineartest.Workspace
	if issue, err := w.Tracker().Read(t.Context(), ref); err != nil || issue.URL != "https://linear.app/acme/issue/SHOP-1" {
		t.Errorf("got %q and %v", issue.URL, err)
	}
}

func TestAChangeThatTheHistoryLacksIsASignal(t *testing.T) {
	w, ref := withIssue(t)
	known, err := w.Tracker().Read(t.Context(), ref)
	w.Enter(ref, "tester", "Rejected")
	w.Fail("", rewriting(`"toState":{"name":"Rejected"}`, `"toState":null`))
	results, observeErr := w.Tracker().Observe(t.Context(), []tracker.Watch{{Ref: known.Ref, Known: &known.Issue, Since: time.Unix(1, 0)}})
	if err := errors.Join(err, observeErr); err != nil {
		t.Fatal(err)
	}
	if issue := results[0].Value; !slices.Equal(issue.Signals, []task.Signal{{Kind: task.StatusEntered, Text: "Rejected", At: issue.Updated}}) {
		t.Errorf("got %+v", issue.Signals)
	}
}

func TestRepliesThatAreNoIssue(t *testing.T) {
	w, ref := withIssue(t)
	for want, fault := range map[string]trackertest.Fault{
		"was not found":    rewriting(`"trashed":null`, `"trashed":true`),
		"is incomplete":    rewriting(`"labels":{"nodes":[]}`, `"labels":null`),
		"not come to an e": rewriting(`"hasNextPage":false`, `"hasNextPage":true`),
		"is not logged in": trackertest.Always(trackertest.Failure(`{"errors":[{"message":"No.","extensions":{"code":"AUTHENTICATION_ERROR"}}]}`)),
		"a key that may":   trackertest.Always(trackertest.Failure(`{"errors":[{"message":"No.","extensions":{"type":"forbidden"}}]}`)),
		"having trouble":   trackertest.Always(trackertest.Failure("<html>502 Bad Gateway</html>")),
	} {
		w.Fail("", fault)
		if _, err := w.Tracker().Read(t.Context(), ref); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want one with %q", err, want)
		}
	}
}

func TestAMoveIsBelievedOnlyWhenItShows(t *testing.T) {
	w, ref := withIssue(t)
	w.Fail("mutation", rewriting("In QA", trackertest.Fresh))
	if _, err := w.Tracker().SetStatus(t.Context(), ref, "in qa"); err == nil || !strings.Contains(err.Error(), "was not made") {
		t.Errorf("got %v", err)
	}
}

func TestLinearIsKeptFromADotenvThatItCannotRead(t *testing.T) {
	t.Setenv("LINEAR_WORKSPACE", "from-the-shell")
	t.Setenv("LINEAR_API_KEY", "") // restores it afterwards
	os.Unsetenv("LINEAR_API_KEY")
	const script = "export PATH=$PATH:bin\nKEY='made-up' # mine\nexport LINEAR_API_KEY=${KEY}\nLINEAR_WORKSPACE=from-the-file\n"
	for name, c := range map[string]struct{ file, project, key string }{
		"a folder":              {file: ".env/bin/python"},
		"a script":              {file: ".env", key: "made-up"},
		"at the checkout's top": {file: ".env", project: "services/shop", key: "made-up"},
	} {
		t.Run(name, func(t *testing.T) {
			w, added := withIssue(t)
			clone := t.TempDir()
			harnesstest.Write(t, clone, map[string]string{c.file: script, ".git/HEAD": "", "services/shop/README": "", ".linear.toml": "workspace = 'acme'"})
			w.Fail("", func(call trackertest.Call, answer func() trackertest.Reply) trackertest.Reply {
				dotenv, err := os.ReadFile(filepath.Join(call.Folder, ".env"))
				settings, _ := os.ReadFile(filepath.Join(call.Folder, ".linear.toml"))
				if err != nil || len(dotenv) > 0 || string(settings) != "workspace = 'acme'" {
					return trackertest.Failure("started beside %q (%v), with the settings %q", dotenv, err, settings)
				}
				if slices.Contains(call.Env, "LINEAR_API_KEY=made-up") != (c.key != "") || !slices.Contains(call.Env, "LINEAR_WORKSPACE=from-the-shell") {
					return trackertest.Failure("started for another workspace")
				}
				return answer()
			})
			ref, _ := w.Tracker().Parse(string(added.Key), tracker.Scope{Folder: filepath.Join(clone, c.project)})
			if _, err := w.Tracker().Read(t.Context(), ref); err != nil {
				t.Error(err)
			}
		})
	}
}
