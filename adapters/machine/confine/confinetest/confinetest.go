// Package confinetest runs a test of the sandbox as both kinds of user.
package confinetest

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"pablo/adapters/machine/proc"
)

// AlsoAsOrdinaryUser has root run the test once more as the user nobody, for whom bubblewrap works in another way.
// Call it first, in a test that is no subtest.
func AlsoAsOrdinaryUser(t *testing.T) {
	t.Helper()
	if os.Getuid() != 0 {
		return
	}
	// The test's program and tools may be in root's home, so they are shown in a folder that anybody can enter.
	place, err := os.MkdirTemp("", "pablo-nobody-") //nolint:usetesting // only root may enter the parent of t.TempDir
	if err == nil {
		t.Cleanup(func() { os.RemoveAll(place) })
		err = os.Chmod(place, 0o755)
	}
	self, selfErr := os.Executable()
	if err != nil || selfErr != nil {
		t.Fatal(err, selfErr)
	}
	program, tools := filepath.Join(place, "test"), filepath.Join(place, "tools")
	args := []string{"--dev-bind", "/", "/", "--cap-add", "ALL", "--ro-bind", self, program}
	if installed := os.Getenv("PABLO_TOOLS"); installed != "" {
		args = append(args, "--ro-bind", installed, tools)
	}
	out, err := proc.Command{
		Name: "bwrap", Dir: place, Env: []string{"PABLO_TOOLS=" + tools, "HOME=" + place, "PATH=/usr/local/bin:/usr/bin:/bin"},
		Args: append(args, "setpriv", "--reuid=65534", "--regid=65534", "--clear-groups", "--inh-caps=-all", "--ambient-caps=-all",
			program, "-test.v", "-test.run=^"+regexp.QuoteMeta(t.Name())+"$"),
	}.Output(t.Context())
	if err != nil || !strings.Contains(string(out), "--- PASS: "+t.Name()) {
		t.Errorf("as an ordinary user: %v\n%s", err, out)
	}
}
