//go:build realtools

package github_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pablo/adapters/forge/github/githubtest"
	"pablo/adapters/machine/proc"
)

func realGh(t testing.TB) string {
	path := filepath.Join(os.Getenv("PABLO_TOOLS"), "conda", "bin", "gh")
	if _, err := os.Stat(path); err != nil {
		t.Fatalf("PABLO_TOOLS must name the folder of test tools: %v", err)
	}
	return path
}

func TestRealGhKeepsTheContracts(t *testing.T) { runContracts(t, realGh) }

func TestRealGhFailures(t *testing.T) { runFailures(t, realGh) }

func TestRealGhAndTheStandInFailAlike(t *testing.T) {
	w := standInWorld(t)
	alike := func(what string) {
		var outcomes []*proc.Error
		for _, gh := range []string{w.options.Program, realGh(t)} {
			err := proc.Command{
				Name: gh, Args: []string{"api", "graphql", "--hostname", "github.com", "--method", "POST", "--include", "--input", "-"},
				Env: w.options.Env, Stdin: strings.NewReader(`{"query":"{repository(owner:\"acme\",name:\"lost\"){id}}"}`),
			}.Run(t.Context())
			exit, ok := errors.AsType[*proc.Error](err)
			if !ok {
				t.Fatalf("%s: %s gave %v", what, gh, err)
			}
			exit.Name = "gh"
			exit.Stderr, _, _ = strings.Cut(exit.Stderr, "\n")
			outcomes = append(outcomes, exit)
		}
		equal(t, what, outcomes[0], outcomes[1])
	}
	for what, fault := range map[string]githubtest.Fault{
		"a lost repository": nil, "a revoked token": githubtest.Unauthorized, "a bad gateway": githubtest.BadGateway,
		"the primary limit": githubtest.RateLimited(time.Now()), "the secondary limit": githubtest.Throttled(time.Minute),
	} {
		w.Fail(fault)
		alike(what)
	}
	w.LogOut()
	alike("no token")
}
