package orca_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pablo/adapters/launcher/orca"
	"pablo/adapters/machine/supervisor"
	"pablo/core/task"
)

func TestLaunch(t *testing.T) {
	cases := map[string]struct{ script, wantError string }{
		"the terminal starts":    {`rm "$0.dir"/*; echo '{"id":"1","ok":true,"result":{"terminal":{"handle":"t1"}}}'`, ""},
		"the app is not running": {`echo '{"id":"1","ok":false,"error":{"code":"runtime_unavailable","message":"No runtime."}}'; exit 1`, "No runtime.; the app must be running"},
		"garbage":                {`echo hello`, "not JSON"},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			program := filepath.Join(t.TempDir(), orca.Program())
			if err := os.WriteFile(program, []byte("#!/bin/sh\nprintf '%s\\n' \"$@\" >\"$0.args\"\n"+c.script), 0o700); err != nil {
				t.Fatal(err)
			}
			t.Setenv("PATH", filepath.Dir(program)+":"+os.Getenv("PATH"))
			run := task.Run{RunSummary: task.RunSummary{ID: 4, Name: task.CIAnalyst}, Task: 2, Dir: "/code/my app"}

			err := orca.Launcher{Elsewhere: supervisor.Delegated{Dir: program + ".dir"}}.Launch(t.Context(), run)

			if (err != nil) != (c.wantError != "") || err != nil && !strings.Contains(err.Error(), c.wantError) {
				t.Fatalf("error %v, want %q", err, c.wantError)
			}
			args, _ := os.ReadFile(program + ".args")
			if !strings.HasPrefix(string(args), "terminal\ncreate\n--worktree\npath:/code/my app\n--title\nci-analyst-2\n--command\n") || !strings.Contains(string(args), " supervise 4 --env ") {
				t.Errorf("arguments:\n%s", args)
			}
		})
	}
}
