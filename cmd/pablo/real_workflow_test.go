//go:build realtools

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pablo/adapters/harness/harnesstest"
	"pablo/core/expect"
)

func TestRealOpenCodeCarriesARequestThroughSDLC(t *testing.T) {
	const (
		plan = "+++\n[[step]]\ntitle = \"Add Gross\"\ncreate = [\"gross.go\", \"gross_test.go\"]\n+++\nGross adds a fifth.\n"
		code = "package till\n\nfunc Gross(net int) int { return net + net/%d }\n"
		test = "package till\n\nimport \"testing\"\n\nfunc TestGross(t *testing.T) {\n\tif got := Gross(100); got != 120 {\n\t\tt.Fatalf(\"the gross is %d\", got)\n\t}\n}\n"
	)
	writes := func(pathsAndContents ...string) (reply harnesstest.Reply) {
		for i := 0; i < len(pathsAndContents); i += 2 {
			reply.Calls = append(reply.Calls, harnesstest.Calling("write", "filePath", pathsAndContents[i], "content", pathsAndContents[i+1]))
		}
		return reply
	}
	ends := func(summary, fields string) harnesstest.Reply {
		return harnesstest.Reply{Text: fmt.Sprintf("So.\n```json\n{\"status\": \"ok\", \"summary\": %q, %s}\n```", summary, fields)}
	}
	run := func(dir, program string, args ...string) string {
		t.Helper()
		cmd := exec.Command(program, args...)
		var stderr strings.Builder
		cmd.Dir, cmd.Stderr = dir, &stderr
		out, err := cmd.Output()
		if err != nil {
			t.Fatalf("%s %v: %v\n%s%s", program, args, err, out, &stderr)
		}
		return strings.TrimSpace(string(out))
	}
	replies := []harnesstest.Reply{
		{Calls: []harnesstest.Call{harnesstest.Calling("read", "filePath", "till.go")}}, ends("It is one package.", `"files": ["till.go"]`),
		writes("specs/gross.md", plan), ends("One step.", `"spec": "specs/gross.md"`),
		writes("gross.go", fmt.Sprintf(code, 4), "gross_test.go", test), ends("Added a quarter.", `"changed": ["gross.go", "gross_test.go"]`),
		writes("gross.go", fmt.Sprintf(code, 5)), ends("Added a fifth.", `"changed": ["gross.go", "gross_test.go"]`),
		ends("As planned.", `"verdict": "approve", "findings": []`), ends("Sound.", `"verdict": "approve", "findings": []`),
		writes("docs/gross.md", "Gross adds tax.\n"), ends("One page.", `"docs": ["docs/gross.md"]`),
	}
	const mending = 6 // the request that tells the builder of the red gate

	cache, dir := run("", "go", "env", "GOCACHE"), t.TempDir()
	model := harnesstest.OpenCode.Offline(t, replies...)
	clone, home := filepath.Join(dir, "till"), filepath.Join(dir, "pablo")
	for name, value := range map[string]string{"PABLO_HOME": home, "GOCACHE": cache, "GOTOOLCHAIN": "local", "GOPROXY": "off", "GIT_ALLOW_PROTOCOL": "file"} {
		t.Setenv(name, value)
	}
	harnesstest.Write(t, os.Getenv("HOME"), map[string]string{
		".gitconfig": fmt.Sprintf("[user]\nname = Dev\nemail = dev@example.com\n[url %q]\ninsteadOf = https://github.com/acme/\n", dir+"/forge/"),
	})
	harnesstest.Commit(t, filepath.Join(dir, "forge", "till"), map[string]string{"go.mod": "module till\n\ngo 1.22\n", "till.go": "// Package till counts in cents.\npackage till\n"})
	run(dir, "git", "clone", "https://github.com/acme/till")
	harnesstest.Write(t, home, map[string]string{"pablo.toml": fmt.Sprintf(
		"states.in-progress.on_enter = []\n[projects.till]\npath = %q\ntracker = \"none\"\ngates = [\"go vet ./...\", \"go test ./...\"]\n", clone)})

	run(clone, "pablo", "start", "Add tax to a net price")
	expect.Contains(t, run(clone, "pablo", "run", "sdlc", "1"), "The review approves", "Fast-forwarded")

	requests := model.Requests()
	if len(requests) != len(replies) {
		t.Fatalf("the model was asked %d times, not %d", len(requests), len(replies))
	}
	expect.Contains(t, requests[1], "counts in cents")
	expect.Contains(t, requests[mending], "Added a quarter.", "the gross is 125")
	worktree := run(clone, "pablo", "path", "1")
	harnesstest.ExpectClean(t, worktree)
	expect.Contains(t, run(worktree, "git", "show", "HEAD:gross.go", "HEAD:specs/gross.md", "HEAD:docs/gross.md"), "net/5", "adds a fifth", "adds tax")

	var runs []struct{ Tokens int }
	if err := json.Unmarshal([]byte(run(clone, "pablo", "runs", "--json")), &runs); err != nil || runs[0].Tokens != len(replies)*(harnesstest.InputTokens+harnesstest.OutputTokens) {
		t.Errorf("the run used %+v (%v)", runs, err)
	}
}
