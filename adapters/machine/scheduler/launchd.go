package scheduler

import (
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"pablo/adapters/machine/owned"
	"pablo/adapters/machine/proc"
)

const (
	label = "pablo.poll"
	// For some seconds after a bootout, launchd still holds the label and refuses to load it.
	loadTries = 15
	// stillStopping is the status of a bootout whose job has yet to end: EINPROGRESS on macOS.
	stillStopping = 36
)

// AbandonProcessGroup lets the supervisors of agents outlive the poll that launched them.
// With any other ProcessType, launchd throttles them and their gates.
const plist = `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<!-- %s -->
<plist version="1.0">
<dict>
  <key>Label</key><string>%s</string>
  <key>ProgramArguments</key>
  <array><string>%s</string><string>--once</string></array>
  <key>EnvironmentVariables</key>
  <dict>
%s  </dict>
  <key>StartInterval</key><integer>%d</integer>
  <key>RunAtLoad</key><true/>
  <key>AbandonProcessGroup</key><true/>
  <key>ProcessType</key><string>Interactive</string>
</dict>
</plist>
`

type launchd struct {
	dir string
	uid int
	// pause is the wait between tries to load the job.
	pause time.Duration
}

func (launchd) Name() string { return "launchd" }

// Available is false for a user who is logged in only by ssh, and so has no domain for agents.
func (l launchd) Available(ctx context.Context) bool {
	err := run(ctx, "launchctl", "print", l.domain())
	if refusal, ran := errors.AsType[*proc.Error](err); ran {
		return !strings.Contains(refusal.Stderr, "Domain does not support") && !strings.Contains(refusal.Stderr, "Could not find domain")
	}
	return err == nil
}

func (l launchd) Files() []string { return []string{filepath.Join(l.dir, label+".plist")} }

func (l launchd) domain() string { return fmt.Sprintf("gui/%d", l.uid) }

func (l launchd) Install(ctx context.Context, job Job) error {
	var environment strings.Builder
	for _, pair := range job.Env {
		name, value, _ := strings.Cut(pair, "=")
		fmt.Fprintf(&environment, "    <key>%s</key><string>%s</string>\n", name, xmlText(value))
	}
	content := fmt.Sprintf(plist, owned.Notice, label, xmlText(job.Program), &environment, int(Interval.Seconds()))
	if err := owned.Write(l.Files()[0], content); err != nil {
		return err
	}
	// launchd reads the file only when it is loaded, and refuses to load it twice.
	tries := 1
	if l.Active(ctx) == nil {
		if err := l.bootOut(ctx); err != nil {
			return err
		}
		tries = loadTries
	}
	// A label that was once disabled stays so, whatever becomes of its file. If this fails, loading says why.
	_ = run(ctx, "launchctl", "enable", l.domain()+"/"+label)
	for {
		err := run(ctx, "launchctl", "bootstrap", l.domain(), l.Files()[0])
		tries--
		if err == nil || tries == 0 {
			return err
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(l.pause):
		}
	}
}

func (l launchd) bootOut(ctx context.Context) error {
	err := run(ctx, "launchctl", "bootout", l.domain()+"/"+label)
	if refusal, ran := errors.AsType[*proc.Error](err); ran && refusal.Code == stillStopping {
		return nil
	}
	return err
}

func (l launchd) Stop(ctx context.Context) error {
	if l.Active(ctx) != nil {
		return nil
	}
	return l.bootOut(ctx)
}

func (l launchd) Installed() (job Job, installed bool) {
	content, _ := owned.Read(l.Files()[0])
	var parsed struct {
		Words  []string `xml:"dict>array>string"`
		Names  []string `xml:"dict>dict>key"`
		Values []string `xml:"dict>dict>string"`
	}
	if xml.Unmarshal([]byte(content), &parsed) == nil && len(parsed.Words) > 0 && len(parsed.Names) == len(parsed.Values) {
		job.Program = parsed.Words[0]
		for i, name := range parsed.Names {
			job.Env = append(job.Env, name+"="+parsed.Values[i])
		}
	}
	return job, content != ""
}

func (l launchd) Active(ctx context.Context) error {
	if run(ctx, "launchctl", "print", l.domain()+"/"+label) != nil {
		return errors.New("launchd has not loaded " + label)
	}
	return nil
}

func xmlText(s string) string {
	var escaped strings.Builder
	_ = xml.EscapeText(&escaped, []byte(s)) // a builder takes all that it is given
	return escaped.String()
}
