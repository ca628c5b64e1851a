package doctor

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pablo/adapters/machine/files"
)

func TestSavedFilesAreMentionedOnceTheyAreLarge(t *testing.T) {
	t.Parallel()
	state := t.TempDir()
	dump := filepath.Join(state, "saved", "task-3", "dump.sql")
	if err := errors.Join(os.MkdirAll(filepath.Dir(dump), 0o700), os.WriteFile(dump, []byte("small"), 0o600)); err != nil {
		t.Fatal(err)
	}
	v := examination{Doctor: Doctor{Ports: Ports{Files: files.New(state)}}}
	if found := v.saved(t.Context()); found != nil {
		t.Errorf("while small: %v", found)
	}
	if err := os.Truncate(dump, 1_200_000_000); err != nil {
		t.Fatal(err)
	}
	if found := v.saved(t.Context()); len(found) != 1 || found[0].Status != Note || !strings.HasPrefix(found[0].Detail, "1.2 GB") {
		t.Errorf("once large: %v", found)
	}
}
