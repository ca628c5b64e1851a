package git

import (
	"context"
	"slices"
	"strings"
)

// From 2.54 on, git also runs hooks that its configuration defines, whatever core.hooksPath says.

const hookCommands = `^hook\..*\.command$`

// configuredHooksOff lists the settings that switch those off.
func (c *Client) configuredHooksOff(ctx context.Context, dir string) (config []string) {
	commands, _ := c.settings(ctx, dir, hookCommands) // a configuration that cannot be read fails the command itself
	for _, command := range commands {
		config = append(config, strings.TrimSuffix(command.key, "command")+"enabled=false")
	}
	return config
}

// mayRunHooks reports whether a call can check out, commit or push, or writes a ref or the index.
func (k call) mayRunHooks() bool {
	return k.reach == hooks || len(k.args) > 0 && strings.HasPrefix(k.args[0], "update-")
}

// configuredHooks lists the shell commands that git would run for an event, in its order.
func (c *Client) configuredHooks(ctx context.Context, dir, event string) ([]string, error) {
	commands, err := c.settings(ctx, dir, hookCommands)
	if err != nil || commands == nil {
		return nil, err
	}
	out, err := c.read(ctx, dir, "hook", "list", "-z", event)
	if answeredNo(err) || says(err, "usage: git hook") { // there is none, or this git knows no such hooks
		return nil, nil
	}
	var found []string
	for _, name := range records(out) { // one that is switched off has a remark before its name
		found = append(found, valueOf(commands, "hook."+name+".command"))
	}
	return slices.DeleteFunc(found, func(command string) bool { return command == "" }), err
}

// commitHooksOff is for a git that pablo does not start itself. Git 2.54 cannot switch off a whole event.
func commitHooksOff() (config []string) {
	for event := range strings.FieldsSeq("pre-commit prepare-commit-msg commit-msg post-commit pre-rebase post-rewrite post-checkout") {
		config = append(config, "hook."+event+".enabled=false")
	}
	return config
}
