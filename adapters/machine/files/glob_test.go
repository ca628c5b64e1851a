package files_test

import (
	"maps"
	"slices"
	"testing"

	"pablo/adapters/machine/files"
	"pablo/core/expect"
)

func monorepo(t *testing.T) string {
	t.Helper()
	return fill(t, t.TempDir(), map[string]string{
		".env": "top", ".env.example": "sample", "apps/api/.env": "\xff\xfea\x00p\x00i\x00", "apps/api/certs/key": "key",
		"apps/api/node_modules/pkg/.env": "dependency", "py/pyvenv.cfg": "", "py/lib/.env": "dependency",
		"lib/.git": "gitdir: ../.git/modules/lib\n", "lib/.env": "submodule", ".git/.env": "git", "loop": "-> .",
	})
}

func TestAGlobWithNoSlashCopiesAtAnyDepthOfTheProjectsOwnFolders(t *testing.T) {
	t.Parallel()
	for glob, want := range map[string][]string{
		".env": {".env", "apps/api/.env"}, "./.env": {".env"}, "certs": {"apps/api/certs/key"}, "api/.env": nil,
		"node_modules": {"apps/api/node_modules/pkg/.env"}, "lib/.env": {"lib/.env"},
	} {
		copies, err := files.New(t.TempDir()).Copy(monorepo(t), t.TempDir(), []string{glob})
		if got := slices.Sorted(maps.Keys(copies)); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: copied %q, %v; want %q", glob, got, err, want)
		}
	}
}

func TestEnvFilesAreFoundInEveryFolderOfTheProjectsOwn(t *testing.T) {
	t.Parallel()
	expect.Equal(t, files.New(t.TempDir()).FindEnvFiles(monorepo(t)), []string{"top", "submodule", "api"})
}
