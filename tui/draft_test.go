package tui

import (
	"testing"

	"pablo/core/handover"
)

func TestDraftNamesTheFilesThatStopIt(t *testing.T) {
	unfit := &handover.UnfitFilesError{Files: []handover.UnfitFile{{Path: ".env.local", Why: "is named like a file of secrets"}}}
	scene(t, func(f *fake) { f.Unsaved, f.failing["Changes"] = nil, unfit }, func(c *cockpit) {
		c.press("d enter")
		c.sees("Draft", ".env.local is named like", ".gitignore")
		c.same(c.made("Draft"))
	})
}
