package cli

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"pablo/adapters/machine/owned"
	"pablo/adapters/machine/proc"
	"pablo/tui/listing"
)

// completion is one shell's script, and where that shell looks for it.
type completion struct {
	shell, path string
	generate    func(*cobra.Command, io.Writer) error
	// advice is what the user still has to do, since pablo edits no shell's start-up file.
	advice string
}

func (a *app) completions() []completion {
	home := a.getenv("HOME")
	data := cmp.Or(a.getenv("XDG_DATA_HOME"), filepath.Join(home, ".local", "share"))
	config := cmp.Or(a.getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config"))
	zshFunctions := filepath.Join(data, "zsh", "site-functions")
	return []completion{
		{shell: "bash", path: filepath.Join(data, "bash-completion", "completions", "pablo"),
			generate: func(root *cobra.Command, w io.Writer) error { return root.GenBashCompletionV2(w, true) }},
		{shell: "zsh", path: filepath.Join(zshFunctions, "_pablo"), generate: (*cobra.Command).GenZshCompletion,
			advice: fmt.Sprintf("; put fpath=(%s $fpath) before compinit in ~/.zshrc", zshFunctions)},
		{shell: "fish", path: filepath.Join(config, "fish", "completions", "pablo.fish"),
			generate: func(root *cobra.Command, w io.Writer) error { return root.GenFishCompletion(w, true) }},
	}
}

func (a *app) installCompletions(root *cobra.Command) []listing.Item {
	var items []listing.Item
	for _, c := range a.completions() {
		if _, err := proc.Find(c.shell); err != nil && filepath.Base(a.getenv("SHELL")) != c.shell {
			continue
		}
		var script strings.Builder
		err := c.generate(root, &script)
		if err == nil {
			err = owned.Write(c.path, script.String()+"\n# "+owned.Notice+"\n") // zsh needs its own first line
		}
		items = append(items, installed(c.shell+" completion", c.path+c.advice, err))
	}
	return items
}
