package opencode

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pablo/adapters/harness"
	"pablo/core/agent"
)

type action string

const (
	allow action = "allow"
	deny  action = "deny"
)

type rule struct {
	pattern string
	action  action
}

type permission struct {
	name  string
	rules []rule
}

// permissions is a list and not a map because the last rule that matches wins.
type permissions []permission

func (p permissions) MarshalJSON() ([]byte, error) {
	entries := make([]string, len(p))
	for i, permission := range p {
		entries[i] = string(harness.Encode(permission.name)) + ":" + permission.value()
	}
	return []byte("{" + strings.Join(entries, ",") + "}"), nil
}

// value is a bare action where it can be, since some permissions take no patterns.
func (p permission) value() string {
	if len(p.rules) == 1 && p.rules[0].pattern == "*" {
		return string(harness.Encode(p.rules[0].action))
	}
	entries := make([]string, len(p.rules))
	for i, rule := range p.rules {
		entries[i] = string(harness.Encode(rule.pattern)) + ":" + string(harness.Encode(rule.action))
	}
	return "{" + strings.Join(entries, ",") + "}"
}

// permissionsFor denies all that it does not list, such as subagents and the user's MCP tools, and never asks.
// A read-only agent gets no shell at all: no list of commands keeps one from writing.
func permissionsFor(request agent.Request) permissions {
	always := []rule{{"*", allow}}
	tools := permissions{
		{"read", allButSecrets()},
		{"glob", always}, {"grep", always}, {"list", always},
	}
	outside := []string{request.EvidenceDir}
	if !request.Profile.ReadOnly() {
		outside = append(outside, filepath.Join(os.TempDir(), program))
		tools = append(tools, permission{"edit", always}, permission{"todowrite", always}, permission{"bash", []rule{
			{"*", allow}, {"git push *", deny}, {"git -* push *", deny}, {"*/git push *", deny}, {"gh *", deny}, {"*/bin/gh *", deny},
			{"glab *", deny}, {"*/bin/glab *", deny}, {"tea *", deny}, {"*/bin/tea *", deny},
		}})
	}
	if wanted := request.Profile.Tools; len(wanted) > 0 {
		tools = slices.DeleteFunc(tools, func(p permission) bool {
			return !slices.ContainsFunc(wanted, func(tool string) bool { return permissionOf(tool) == p.name })
		})
	}
	return append(permissions{
		{"*", []rule{{"*", deny}}},
		// pablo has its own rail for loops, which says what happened.
		{"doom_loop", always},
		{"external_directory", onlyWithin(outside)},
	}, tools...)
}

func allButSecrets() []rule {
	rules := []rule{{"*", allow}}
	for _, name := range harness.SecretNames() {
		rules = append(rules, rule{name, deny}, rule{"*/" + name, deny})
	}
	return append(rules, rule{"*.env.example", allow})
}

func permissionOf(tool string) string {
	tool = strings.ToLower(tool)
	switch tool {
	case "write", "patch", "apply_patch", "multiedit":
		return "edit"
	case "shell":
		return "bash"
	default:
		return tool
	}
}

func onlyWithin(dirs []string) []rule {
	rules := []rule{{"*", deny}}
	for _, dir := range dirs {
		if dir == "" {
			continue
		}
		rules = append(rules, rule{filepath.Join(dir, "*"), allow})
		// Search results give real paths.
		if resolved, err := filepath.EvalSymlinks(dir); err == nil && resolved != dir {
			rules = append(rules, rule{filepath.Join(resolved, "*"), allow})
		}
	}
	return rules
}
