// Pablo is a terminal cockpit that takes each task from its issue to its merge.
package main

import (
	"os"

	"pablo/cmd/cli"
	"pablo/tui/termguard"
)

func main() {
	termguard.Restore()
	os.Exit(cli.Main())
}
