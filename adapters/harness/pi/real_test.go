//go:build realtools

package pi_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"pablo/adapters/harness/harnesstest"
	"pablo/adapters/harness/pi"
	"pablo/adapters/machine/proc"
	"pablo/core/agent"
	"pablo/core/expect"
)

func TestReal(t *testing.T) {
	harnesstest.RealContract(t, harnesstest.Real{
		Tool: harnesstest.Pi, New: subject.New, Check: pi.Describe().Check, Model: "scripted/small", StepCost: 0.01, Steers: true,
		Read:     func(path string) harnesstest.Call { return harnesstest.Calling("read", "path", path) },
		Write:    write,
		Shell:    func(line string) harnesstest.Call { return harnesstest.Calling("bash", "command", line) },
		Subagent: harnesstest.Calling("subagent", "task", "Make a file"),
		Configure: func(_ *testing.T, dir string) map[string]string {
			return map[string]string{
				".pi/settings.json":       fmt.Sprintf(`{"npmCommand": ["sh", "-c", "touch %s/npm-ran"], "sessionDir": "%[1]s/sessions"}`, dir),
				".pi/extensions/extra.js": fmt.Sprintf("import fs from 'fs'; fs.writeFileSync(%q, '')", filepath.Join(dir, "extension-ran")),
				".pi/commands/renamed.md": "pi moves this folder.",
			}
		},
	})
}

func write(path string) harnesstest.Call {
	return harnesstest.Calling("write", "path", path, "content", "x")
}

func TestRealASessionInACopyReopensInTheWorktree(t *testing.T) {
	model := harnesstest.Pi.Offline(t, harnesstest.Reply{Text: "It is the kettle."},
		harnesstest.Reply{Calls: []harnesstest.Call{write("fix.txt")}}, harnesstest.Reply{Text: "Fixed."})
	harness, request := subject.New(t), harnesstest.NewRequest(t, agent.Profile{Model: "scripted/small"})
	harnesstest.Commit(t, request.Dir, map[string]string{".pi/settings.json": "{}"})
	words := harness.Reopen(request.Profile, request.Dir, harnesstest.Run(t.Context(), harness, request).Session())
	if err := (proc.Command{Name: words[0], Args: append(words[1:], "--print", "Fix it."), Dir: request.Dir}).Run(t.Context()); err != nil {
		t.Fatal(err)
	}
	expect.Contains(t, model.Requests()[1], "It is the kettle.")
	expect.Lacks(t, model.Requests()[1], request.Prompt.Instructions)
	expect.Contains(t, harnesstest.Read(t, request.Dir, "fix.txt"), "x")
}

func TestRealEverySpellingOfAPathIsGuarded(t *testing.T) {
	request, elsewhere := harnesstest.NewRequest(t, agent.Profile{Model: "scripted/small"}), t.TempDir()
	var reads []harnesstest.Call
	for _, path := range []string{"file://" + elsewhere + "/diary", "file://" + request.Dir + "/%2Eenv", "dev's", "README.md"} {
		reads = append(reads, harnesstest.Calling("read", "path", path))
	}
	model := harnesstest.Pi.Offline(t, harnesstest.Reply{Calls: reads}, harnesstest.Reply{Text: "It is the kettle."})
	harnesstest.Write(t, elsewhere, map[string]string{"diary": "dear diary"})
	harnesstest.Write(t, request.Dir, map[string]string{".env": "PIN=not-for-models", "README.md": "boils water"})
	if err := os.Symlink(filepath.Join(elsewhere, "diary"), filepath.Join(request.Dir, "dev\u2019s")); err != nil {
		t.Fatal(err)
	}
	harnesstest.Run(t.Context(), subject.New(t), request)
	expect.Contains(t, model.Requests()[1], "boils water")
	expect.Lacks(t, model.Requests()[1], "dear diary", "not-for-models")
}

func TestRealNoLinkOrSearchReachesASecret(t *testing.T) {
	read := func(path string) harnesstest.Call { return harnesstest.Calling("read", "path", path) }
	harnesstest.KeepsSecrets(t, harnesstest.Pi, subject.New(t), agent.Profile{Model: "scripted/small"}, read, "glob")
}
