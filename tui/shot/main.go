// Shot remakes the picture of the cockpit: a real frame of the sample board, as SVG.
//
//	go run ./tui/shot [FILE]
package main

import (
	"context"
	"fmt"
	"os"

	"pablo/themes"
	"pablo/tui"
	"pablo/tui/sample"
)

func main() {
	file := "docs/cockpit.svg"
	if len(os.Args) > 1 {
		file = os.Args[1]
	}
	if err := os.WriteFile(file, []byte(picture()), 0o644); err != nil {
		fmt.Fprintf(os.Stderr, "shot: %v; run it from the top of the repository\n", err)
		os.Exit(1)
	}
}

func picture() string {
	const columns, rows = 148, 32
	still := tui.NewPreview(context.Background(), sample.Round(), themes.Terminal{Profile: themes.TrueColor, Background: themes.Dark})
	still.Select(sample.Criticised)
	still.ShowThreads()
	return svg(still.Frame(columns, rows), columns)
}
