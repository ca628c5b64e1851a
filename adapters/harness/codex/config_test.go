package codex

import (
	"os"
	"path/filepath"
	"testing"
)

func TestTheServersOfEachFileAreSwitchedOff(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	for _, name := range []string{"system", "user"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("mcp_servers."+name+".command = 'tool'"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	got, err := withoutServers(filepath.Join(dir, "system"), filepath.Join(dir, "absent"), filepath.Join(dir, "user"))
	if want := `{"system"={enabled=false},"user"={enabled=false}}`; err != nil || got.String() != want {
		t.Errorf("got %s and %v, want %s", got, err, want)
	}
}
