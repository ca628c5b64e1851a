//go:build realtools

package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"pablo/adapters/forge/gitea/giteatest"
	"pablo/adapters/forge/github/githubtest"
)

type giteaKey struct{}

// onGitea is a story whose clone, which no configuration names, is of a repository on the real Gitea.
type onGitea struct {
	story
	*giteaWorld
}

type giteaWorld struct {
	t      testing.TB
	server *giteatest.Server
	door   *giteatest.Door
	shop   string
}

func TestRealGiteaLives(t *testing.T) {
	people := []string{"reviewer", "colleague"}
	server, tools, gh := giteatest.Start(t, people...), toolbox(t), githubtest.StandIn(t)
	commands := vocabulary()
	for name, do := range map[string]func(onGitea, []string){
		"api": onGitea.api, "job": onGitea.job, "until": onGitea.until, "gitea": onGitea.setDown, "tea-calls": onGitea.expectTeaCalls,
	} {
		commands[name] = func(ts *testscript.TestScript, _ bool, args []string) {
			do(onGitea{story{ts, ts.Value(worldKey{}).(*world)}, ts.Value(giteaKey{}).(*giteaWorld)}, args)
		}
	}
	testscript.Run(t, testscript.Params{Dir: filepath.Join("testdata", "gitea"), Cmds: commands, Setup: func(env *testscript.Env) error {
		if err := newWorld(env, tools, gh); err != nil {
			return err
		}
		t, w := env.T().(testing.TB), env.Values[worldKey{}].(*world)
		org := server.AddOrg(t, people...)
		g := &giteaWorld{t: t, server: server, door: server.Open(t, w.at("home")), shop: org + "/shop"}
		server.Call(t, giteatest.Admin, "POST", "orgs/"+org+"/repos", giteatest.Object{"name": "shop", "auto_init": true, "default_branch": "main"}, nil)
		env.Values[giteaKey{}], env.Cd = g, w.at("code", "shop")
		env.Vars = append(env.Vars, "GIT_ALLOW_PROTOCOL=file:http", "HUB="+w.at("code", "app"), "APP="+env.Cd, "SITE="+g.door.URL, "ORG="+org)
		w.env = append([]string(nil), env.Vars...)
		return cmp.Or(os.Symlink(server.Tea, w.at("bin", "tea")), w.runGit(w.dir,
			[]string{"config", "--global", "credential.helper", "store"}, []string{"clone", g.door.URL + "/" + g.shop + ".git", env.Cd}))
	}})
}

// api has somebody ask the API: USER METHOD PATH [JSON]. A path that begins with a dot is under the repository. The answer is stdout.
func (s onGitea) api(args []string) {
	path := args[2]
	if rest, under := strings.CutPrefix(path, "."); under {
		path = "repos/" + s.shop + rest
	}
	var answer json.RawMessage
	s.Check(s.server.Try(args[0], args[1], path, os.Expand(strings.Join(args[3:], " "), s.Getenv), &answer))
	_, _ = s.Stdout().Write(answer)
	if args[1] != "GET" {
		giteatest.Tick()
	}
}

// job ends the next job of Actions: RESULT LOG.
func (s onGitea) job(args []string) { s.server.AddRunner(s.t, s.shop).Finish(s.t, args[0], args[1]) }

// until polls until the task is as described, since the server works through its queues in the background.
func (s onGitea) until(conditions []string) {
	s.Check(retry(patience, func() error {
		_, err := s.run(s.dir, "pablo", "--once")
		if unmet := s.ask("show", s.Getenv("TASK")).meets(conditions); unmet != nil {
			giteatest.Tick()
			return errors.Join(unmet, err)
		}
		return nil
	}))
}

func (s onGitea) setDown(args []string) { s.door.Down.Store(args[0] == "down") }

// expectTeaCalls checks the calls since it was last used.
func (s onGitea) expectTeaCalls(args []string) {
	if calls := strconv.FormatInt(s.door.Calls.Swap(0), 10); len(args) > 0 && calls != args[0] {
		s.Check(fmt.Errorf("tea made %s calls, not %s", calls, args[0]))
	}
}
