package themes

import (
	"bufio"
	"bytes"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"
)

func openTerminal(t *testing.T) (emulator, device *os.File) {
	t.Helper()
	emulator, device, err := pty.Open()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { device.Close(); emulator.Close() })
	return emulator, device
}

func TestDetect(t *testing.T) {
	t.Parallel()
	_, device := openTerminal(t)
	for environment, want := range map[string]Terminal{
		"TERM=dumb":                                {},
		"TERM=xterm":                               {Profile: ANSI},
		"TERM=xterm-256color NO_COLOR=1":           {Profile: Monochrome},
		"TERM=tmux-256color COLORFGBG=0;15":        {ANSI256, Light},
		"TERM=xterm-kitty COLORFGBG=15;default;0":  {TrueColor, Dark},
		"TERM=xterm COLORTERM=truecolor":           {Profile: TrueColor},
		"TERM=screen-256color COLORTERM=truecolor": {Profile: ANSI256},
	} {
		getenv := func(name string) string {
			_, rest, _ := strings.Cut(" "+environment, " "+name+"=")
			value, _, _ := strings.Cut(rest, " ")
			return value
		}
		if got := Detect(device, getenv); got != want {
			t.Errorf("%s: %+v, want %+v", environment, got, want)
		}
		if got := Detect(&bytes.Buffer{}, getenv); got != (Terminal{}) {
			t.Errorf("%s, with no terminal: %+v", environment, got)
		}
	}
}

// nextLine is what the cockpit would read next.
func nextLine(t *testing.T, emulator, device *os.File) string {
	t.Helper()
	if _, err := emulator.WriteString("end\n"); err != nil {
		t.Fatal(err)
	}
	var read string
	for lines := bufio.NewReader(device); !strings.HasSuffix(read, "end\n"); {
		line, err := lines.ReadString('\n')
		if err != nil {
			t.Fatal(err)
		}
		read += line
	}
	return strings.TrimSuffix(read, "end\n")
}

func TestAskBackground(t *testing.T) {
	t.Parallel()
	const identity = "\x1b[?62;22c"
	for name, c := range map[string]struct {
		typedAhead string
		answers    []string
		want       Background
		wantLeft   string
	}{
		"light":             {answers: []string{identity, "\x1b]11;rgb:fcfc/f6f6/e3e3\x1b\\" + identity}, want: Light},
		"dark, in bytes":    {answers: []string{identity, "\x1b]11;rgb:1c/1c/2e\a" + identity + "j"}, want: Dark, wantLeft: "j"},
		"tells no colour":   {answers: []string{identity, identity}},
		"silent":            {},
		"silent, and a key": {answers: []string{"q"}, wantLeft: "q"},
		"typed ahead":       {typedAhead: "jj", wantLeft: "jj"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			emulator, device := openTerminal(t)
			questions := bufio.NewReader(emulator)
			if c.typedAhead != "" {
				_, _ = emulator.WriteString(c.typedAhead)
				_, _ = questions.Discard(len(c.typedAhead)) // the echo shows that the keys have arrived
			}
			answered := make(chan struct{})
			go func() {
				defer close(answered)
				for _, answer := range c.answers {
					_, _ = questions.ReadString('c')
					_, _ = emulator.WriteString(answer)
				}
			}()
			patience := time.Minute
			if len(c.answers) < 2 {
				patience = firstAnswer
			}
			got := reportedBy(device, device, patience)
			<-answered
			if left := nextLine(t, emulator, device); got != c.want || left != c.wantLeft {
				t.Errorf("background %v with %q left to read, want %v and %q", got, left, c.want, c.wantLeft)
			}
		})
	}
}

func TestAskingWhatIsNoTerminalChangesNothing(t *testing.T) {
	t.Parallel()
	null, err := os.Open(os.DevNull)
	if err != nil {
		t.Fatal(err)
	}
	defer null.Close()
	if got := AskBackground(darkTerminal, null, null); got != darkTerminal {
		t.Errorf("%+v", got)
	}
}
