package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/creack/pty"
)

// The words for what the user does.

func (s story) config(args []string) {
	delete(s.settings, args[0])
	if len(args) == 2 {
		s.settings[args[0]] = args[1]
	}
	s.Check(s.saveSettings())
}

// given takes a new issue along the happy path as far as a state.
func (s story) given(args []string) {
	title := "Cache the price list"
	if len(args) == 2 {
		title = args[1]
	}
	type stage struct {
		state string
		reach func()
	}
	stages := []stage{
		{"in-progress", func() {
			s.addIssue([]string{title})
			s.pablo("start", s.Getenv("ISSUE"))
			s.focus([]string{s.Getenv("ISSUE")})
			s.idle(nil)
		}},
		{"draft", func() {
			s.write([]string{"work-" + s.Getenv("TASK") + ".txt", title})
			s.pablo("draft", "--message", title)
		}},
		{"waiting-review", func() { s.ci([]string{"unit=success"}); s.pablo("--once") }},
		{"needs-testing", func() { s.review([]string{"reviewer-a", "approved"}); s.pablo("--once") }},
	}
	last := slices.IndexFunc(stages, func(st stage) bool { return st.state == args[0] })
	if last < 0 {
		s.Fatalf("%s is not on the happy path", args[0])
	}
	for _, st := range stages[:last+1] {
		st.reach()
	}
	s.changesSeen = len(s.forge.Mutations())
	if last > 0 {
		s.expectTask([]string{"state=" + args[0]})
	}
}

// focus makes a task the one that the story is about, and goes to its worktree if it has one.
func (s story) focus(args []string) {
	shown := s.ask("show", args[0])
	for variable, field := range map[string]string{"TASK": "id", "BRANCH": "branch", "TREE": "worktree", "ISSUE": "issue.url"} {
		s.Setenv(variable, shown.text(field))
	}
	if _, err := os.Stat(s.Getenv("TREE")); err == nil {
		s.Check(s.Chdir(s.Getenv("TREE")))
	}
}

// poll polls as the timer does, from no repository. If that removes the story's folder, it goes on in the clone.
func (s story) poll(args []string) {
	here := s.MkAbs(".")
	s.Check(s.Chdir(s.dir))
	s.pablo("--once")
	if _, err := os.Stat(here); err != nil {
		here = s.Getenv("APP")
	}
	s.Check(s.Chdir(here))
	s.expectTask(append([]string{"state=" + args[0]}, args[1:]...))
}

func (s story) pablo(args ...string) { s.Check(s.Exec("pablo", args...)) }
func (s story) git(args []string)    { s.Check(s.Exec("git", args...)) }
func (s story) sh(args []string)     { s.Check(s.Exec("sh", "-ec", args[0])) }

func (s story) exits(args []string) {
	status, err := 0, s.Exec(args[1], args[2:]...)
	if exit, ran := errors.AsType[*exec.ExitError](err); ran {
		status, err = exit.ExitCode(), nil
	}
	s.Check(err)
	if strconv.Itoa(status) != args[0] {
		s.Fatalf("the exit status is %d, not %s", status, args[0])
	}
}

// answer runs pablo on a terminal where a line has been typed. Its stdout is all that the terminal showed.
func (s story) answer(args []string) {
	cmd := exec.Command("pablo", args[1:]...)
	cmd.Dir, cmd.Env = s.MkAbs("."), append(slices.Clone(s.env), "NO_COLOR=1")
	terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 40, Cols: 200})
	s.Check(err)
	defer terminal.Close()
	_, err = terminal.WriteString(args[0] + "\n")
	s.Check(err)
	_, _ = io.Copy(s.Stdout(), terminal) // on Linux, the end is an error
	_ = cmd.Wait()
	fmt.Fprintf(s.Stdout(), "[status %d]\n", cmd.ProcessState.ExitCode())
}

func (s story) write(args []string) {
	s.Check(writeFile(s.MkAbs(args[0]), strings.Join(args[1:], "\n")+"\n"))
}

func (s story) commit(args []string) { s.commitIn(s.MkAbs("."), args[0], args[1:]) }

func (s story) commitIn(dir, file string, lines []string) {
	s.edits++
	if len(lines) == 0 {
		lines = []string{fmt.Sprint("edit ", s.edits)}
	}
	s.write(append([]string{filepath.Join(dir, file)}, lines...))
	s.Check(s.runGit(dir, []string{"add", "--", file}, []string{"commit", "--message", "Edit " + file}))
}

func (s story) hook(args []string) {
	file := filepath.Join(s.Getenv("APP"), ".git", "hooks", args[0])
	s.write([]string{file, "#!/bin/sh", args[1]})
	s.Check(os.Chmod(file, 0o755))
}

func (s story) capture(args []string) {
	pattern, err := regexp.Compile("(?m)" + args[1])
	s.Check(err)
	match := pattern.FindStringSubmatch(s.ReadFile("stdout"))
	if match == nil {
		s.Fatalf("no match for %#q in stdout", args[1])
	}
	s.Setenv(args[0], match[len(match)-1])
}
