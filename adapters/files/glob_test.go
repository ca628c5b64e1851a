package files_test

import (
	"testing"

	"pablo/adapters/files"
)

func monorepo(t *testing.T) string {
	t.Helper()
	return fill(t, t.TempDir(), map[string]string{
		".env": "top", ".env.example": "sample", "apps/api/.env": "\xff\xfea\x00p\x00i\x00", "apps/api/certs/key": "key",
		"apps/api/node_modules/pkg/.env": "dependency", "py/pyvenv.cfg": "", "py/lib/.env": "dependency",
		"lib/.git": "gitdir: ../.git/modules/lib\n", "lib/.env": "submodule", ".git/.env": "git", "loop": "-> .",
	})
}

func TestEnvFilesAreFoundInEveryFolderOfTheProjectsOwn(t *testing.T) {
	t.Parallel()
	equal(t, files.New(t.TempDir()).FindEnvFiles(monorepo(t)), []string{"top", "submodule", "api"})
}
