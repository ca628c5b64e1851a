// Package setup decides what to propose for a new project, from what its repository shows.
package setup

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"pablo/core/task"
	"pablo/core/text"
)

// Signs are what a repository shows of how its team works.
type Signs struct {
	Forge task.Forge
	// Branches are the recent ones.
	Branches []task.Branch
	// Files are the names at the top of the checkout.
	Files []string
	// Ignored are the untracked paths that git ignores. A folder ends in a slash.
	Ignored []string
	// Included are the paths that .worktreeinclude asks for. It is nil without that file.
	Included []string
	// Checks are those of a few commits: the base's tip, and the heads of open pull requests.
	Checks []task.Check
	// Trackers are those whose CLI is installed.
	Trackers []task.Tracker
}

// Proposal is a project's settings, for the user to accept or change.
type Proposal struct {
	Tracker      task.Tracker
	Keys         []string
	Copy         []string
	Setup        string
	IgnoreChecks []string
}

// Propose reads the signs. A check counts as never finishing once it has been pending for stuckAfter.
func Propose(signs Signs, stuckAfter time.Duration, now time.Time) Proposal {
	keys, lowerCase := trackerKeys(signs.Branches)
	proposal := Proposal{
		Tracker: task.Tracker(signs.Forge), Keys: keys, Copy: filesToCopy(signs),
		Setup: setupCommand(signs.Files), IgnoreChecks: neverFinishing(signs.Checks, now.Add(-stuckAfter)),
	}
	// Linear's own branch names are in lower case, and Jira's are not.
	likeliest := []task.Tracker{task.JiraTracker, task.LinearTracker}
	if lowerCase {
		slices.Reverse(likeliest)
	}
	likeliest = append(likeliest, signs.Trackers...)
	if i := slices.IndexFunc(likeliest, func(t task.Tracker) bool { return slices.Contains(signs.Trackers, t) }); i >= 0 && len(keys) > 0 {
		proposal.Tracker = likeliest[i]
	}
	return proposal
}

// trackerKeys finds the keys that branch names begin with, commonest first.
func trackerKeys(branches []task.Branch) (keys []string, lowerCase bool) {
	pattern := regexp.MustCompile(`(?:^|/)([A-Za-z][A-Za-z0-9]{1,9})-(\d+)(?:$|[-_/])`)
	ordinary := strings.Fields("BUG BUGFIX CHORE CVE DEV DOCS FEAT FEATURE FIX GH GO HOTFIX ISO ISSUE NODE PATCH PHASE PR PYTHON RC " +
		"RELEASE REVERT RFC SAVED SPRINT STEP TASK TEST TOPIC UPDATE UPGRADE UTF VERSION WEEK WIP")
	numbers, capitalised := map[string]map[string]bool{}, map[string]bool{}
	for _, branch := range branches {
		match := pattern.FindStringSubmatch(string(branch))
		if match == nil || slices.Contains(ordinary, strings.ToUpper(match[1])) {
			continue
		}
		key := strings.ToUpper(match[1])
		if numbers[key] == nil {
			numbers[key] = map[string]bool{}
		}
		numbers[key][match[2]] = true
		capitalised[key] = capitalised[key] || key == match[1]
	}
	// One lower-case word with a number is more likely a version than a ticket.
	keys = slices.DeleteFunc(slices.Collect(maps.Keys(numbers)), func(key string) bool { return !capitalised[key] && len(numbers[key]) < 2 })
	slices.SortFunc(keys, func(a, b string) int { return cmp.Or(len(numbers[b])-len(numbers[a]), strings.Compare(a, b)) })
	return keys, len(keys) > 0 && !capitalised[keys[0]]
}

func filesToCopy(signs Signs) []string {
	paths := signs.Included
	if paths == nil {
		paths = slices.DeleteFunc(slices.Clone(signs.Ignored), func(p string) bool {
			name := path.Base(p)
			// A folder named .env is a Python environment.
			return strings.HasSuffix(p, "/") || name != ".env" && name != ".envrc" && !strings.HasPrefix(name, ".env.")
		})
	}
	var globs []string
	for _, p := range paths {
		globs = append(globs, text.LiteralGlob(strings.TrimSuffix(p, "/")))
	}
	return globs
}

// setupCommand installs from each language's lock file. It never runs a script that the repository names.
func setupCommand(files []string) string {
	type installer struct{ lock, command string }
	languages := [][]installer{
		{{"pnpm-lock.yaml", "pnpm install --frozen-lockfile"}, {"bun.lock", "bun install --frozen-lockfile"}, {"bun.lockb", "bun install --frozen-lockfile"},
			{"yarn.lock", "yarn install"}, {"package-lock.json", "npm ci"}, {"package.json", "npm install --no-package-lock"}},
		{{"uv.lock", "uv sync --frozen"}, {"poetry.lock", "poetry install"}, {"Pipfile.lock", "pipenv sync --dev"}},
		{{"Gemfile.lock", "bundle install"}},
		{{"composer.lock", "composer install"}},
		{{"mix.lock", "mix deps.get"}},
		{{"go.mod", "go mod download"}},
		{{"Cargo.lock", "cargo fetch --locked"}},
	}
	var commands []string
	for _, installers := range languages {
		if i := slices.IndexFunc(installers, func(in installer) bool { return slices.Contains(files, in.lock) }); i >= 0 {
			commands = append(commands, installers[i].command)
		}
	}
	return strings.Join(commands, " && ")
}

// neverFinishing names the checks that have waited since before a time, and have finished on no commit.
func neverFinishing(checks []task.Check, before time.Time) []string {
	stuck, finishes := map[string]bool{}, map[string]bool{}
	for _, check := range checks {
		waits := check.State == task.CheckActionRequired || check.State.Verdict() == task.Pending && check.State != task.CheckCancelled
		finishes[check.Name] = finishes[check.Name] || !waits
		stuck[check.Name] = stuck[check.Name] || waits && !check.Started.IsZero() && check.Started.Before(before)
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(stuck)), func(name string) bool {
		// ignore_checks matches parts of names, so it must not catch a check that works.
		for other, finished := range finishes {
			if finished && strings.Contains(strings.ToLower(other), strings.ToLower(name)) {
				return true
			}
		}
		return !stuck[name]
	})
}
