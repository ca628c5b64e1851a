package themes

import (
	"cmp"
	"errors"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

const (
	askIdentity   = "\x1b[c"
	askBackground = "\x1b]11;?\x1b\\"
	// An identity is ESC [ ? digits c, which is longer than what a key or two send.
	identityStart    = "\x1b[?"
	shortestIdentity = 5
	longestReply     = 512

	// firstAnswer is all that a silent terminal costs. One that has answered once is given longer.
	firstAnswer  = 80 * time.Millisecond
	secondAnswer = time.Second
)

// AskBackground returns the terminal with the background that it reports, or unchanged if it does not.
// Only the cockpit calls it, before it starts to read keys. With keys typed ahead it asks nothing, and they stay.
func AskBackground(terminal Terminal, in, out *os.File) Terminal {
	if terminal.Profile >= ANSI {
		terminal.Background = cmp.Or(reportedBy(in, out, firstAnswer), terminal.Background)
	}
	return terminal
}

func reportedBy(in, out *os.File, patience time.Duration) Background {
	fd := int(in.Fd())
	saved, err := unix.IoctlGetTermios(fd, getTermios)
	if err != nil {
		return UnknownBackground
	}
	defer func() { _ = unix.IoctlSetTermios(fd, setTermios, saved) }() // the cockpit sets its own mode next
	line := terminalQuery{fd: fd, out: out, mode: *saved}
	line.mode.Lflag &^= unix.ICANON | unix.ECHO
	if line.waitFor(1, time.Now()) {
		return UnknownBackground
	}
	// A late colour would be read as keys, and a late identity is ignored. So the identity
	// comes first alone, to learn whether the terminal answers promptly, then again to end the reply.
	if _, answered := line.ask(askIdentity, patience); !answered {
		return UnknownBackground
	}
	reply, _ := line.ask(askBackground+askIdentity, max(patience, secondAnswer))
	return backgroundIn(reply)
}

type terminalQuery struct {
	fd   int
	out  *os.File
	mode unix.Termios
}

// ask reads no further than the end of the identity, which every terminal gives and which comes last.
func (c terminalQuery) ask(question string, patience time.Duration) (reply string, answered bool) {
	deadline := time.Now().Add(patience)
	if _, err := c.out.WriteString(question); err != nil || !c.waitFor(shortestIdentity, deadline) {
		return "", false
	}
	for len(reply) < longestReply && c.waitFor(1, deadline) {
		var next [1]byte
		if n, _ := unix.Read(c.fd, next[:]); n != 1 {
			break
		}
		reply += string(next[:])
		if next[0] == 'c' && strings.Contains(reply, identityStart) {
			return reply, true
		}
	}
	return reply, false
}

// waitFor reports whether so many bytes can be read by the deadline. It reads none.
func (c terminalQuery) waitFor(count uint8, deadline time.Time) bool {
	c.mode.Cc[unix.VMIN], c.mode.Cc[unix.VTIME] = count, 0
	if unix.IoctlSetTermios(c.fd, setTermios, &c.mode) != nil {
		return false
	}
	for {
		var readable unix.FdSet // poll(2) does not work on macOS's terminals
		readable.Set(c.fd)
		timeout := unix.NsecToTimeval(max(0, time.Until(deadline).Nanoseconds()))
		if n, err := unix.Select(c.fd+1, &readable, nil, nil, &timeout); !errors.Is(err, unix.EINTR) {
			return n > 0
		}
	}
}

// backgroundIn reads "rgb:RRRR/GGGG/BBBB", in which a channel has one to four digits.
func backgroundIn(reply string) Background {
	_, value, found := strings.Cut(reply, "]11;rgb:")
	channels := strings.FieldsFunc(value, func(r rune) bool { return r == '/' || r < ' ' })
	weights := [...]float64{0.299, 0.587, 0.114}
	if !found || len(channels) < len(weights) {
		return UnknownBackground
	}
	brightness := 0.0
	for i, weight := range weights {
		level, err := strconv.ParseUint(channels[i], 16, 16)
		if err != nil {
			return UnknownBackground
		}
		brightness += weight * float64(level) / float64(uint64(1)<<(4*len(channels[i]))-1)
	}
	if brightness < 0.5 {
		return Dark
	}
	return Light
}
