package desk

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"pablo/adapters/machine/proc"
)

// Browse opens a web address with $BROWSER, or else the desktop's opener.
func (d *Desk) Browse(ctx context.Context, address string) error {
	// Addresses come from forges and trackers, and an opener would also run a file or another scheme's handler.
	if parsed, err := url.Parse(address); err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" || parsed.Host == "" {
		return fmt.Errorf("%q is not an http or https address", address)
	}
	problem := "there is no desktop"
	for _, words := range d.browsers() {
		if _, err := proc.Find(words[0]); err != nil {
			problem = err.Error()
			continue
		}
		ended := make(chan error, 1)
		go func() { ended <- withoutOutput(append(words, address)...).Run(context.WithoutCancel(ctx)) }()
		select {
		case err := <-ended:
			failure, failed := errors.AsType[*proc.Error](err)
			if !failed {
				return err
			}
			problem = fmt.Sprintf("the browser's opener exited with status %d", failure.Code)
		case <-time.After(d.openerWait):
			return nil
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return fmt.Errorf("%s; open %s yourself, or set BROWSER", problem, address)
}

func (d *Desk) browsers() [][]string {
	var browsers [][]string
	// By convention BROWSER is a list, in which %s stands for the address.
	for command := range strings.SplitSeq(d.getenv("BROWSER"), ":") {
		command = strings.TrimSpace(command)
		if strings.Contains(command, "%s") {
			script := strings.NewReplacer(`'%s'`, `"$1"`, `"%s"`, `"$1"`, "%s", `"$1"`).Replace(command)
			browsers = append(browsers, []string{"sh", "-c", script, "sh"})
		} else if command != "" {
			browsers = append(browsers, asWords(command))
		}
	}
	switch {
	case d.onMac() && !d.overSSH():
		return append(browsers, []string{"open"})
	case d.getenv("DISPLAY") != "" || d.getenv("WAYLAND_DISPLAY") != "":
		return append(browsers, []string{"xdg-open"})
	default:
		return browsers
	}
}
