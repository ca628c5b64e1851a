package config_test

import (
	"testing"

	"pablo/adapters/config"
	"pablo/core/task"
)

func TestARepositorysPathHasAnyDepth(t *testing.T) {
	nested := task.Repo{Host: "git.example.com", Owner: "acme/shop/tools", Name: "app"}
	for written, want := range map[string]task.Repo{
		"git.example.com/acme/shop/tools/app":               nested,
		"git@git.example.com:acme/shop/tools/app.git":       nested,
		"https://Git.example.com:8443/acme/shop/tools/app/": nested,
		"git.example.com:3000/acme/shop/tools/app":          nested,
		"acme/shop/tools/app":                               {},
		"https://git.example.com/acme/app/-/issues":         {},
		"https://github.com/acme/app/pull/3":                {},
		"git.example.com/acme//app":                         {},
	} {
		got, err := config.ParseRepo(written)
		if got != want || (err != nil) != (want == task.Repo{}) {
			t.Errorf("%s is read as %+v (%v), want %+v", written, got, err, want)
		}
	}
}
