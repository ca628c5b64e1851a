// Package sim simulates what pablo talks to: a forge, a tracker, an agent and its supervisors.
// Only git is real. It tells no story: whoever holds a World plays the other people on it.
package sim

import (
	"context"
	"slices"
	"sync"
	"time"

	"pablo/core/forge"
	"pablo/core/task"
	"pablo/core/text"
)

// The names that the simulated adapters go by. The hosts are reserved ones, which lead nowhere.
const (
	Host        task.Host    = "forge.example"
	TrackerName task.Tracker = "simulated"
	HarnessName task.Harness = "simulated"
	// User is who pablo acts as.
	User task.Login = "dev"
	// Trunk is every repository's default branch.
	Trunk task.Branch = "main"

	trackerURL = "https://tracker.example/"
)

// Style is how one simulated forge differs from another.
type Style struct {
	Host task.Host
	// Owner has all of its repositories.
	Owner string
	// Sigil is as in a task.PullRef.
	Sigil string
	// Pulls is its word for pull requests in URLs and refs.
	Pulls  string
	Limits forge.Limits
}

// MergeRequests is a style that differs from the usual one in every way.
func MergeRequests() Style {
	return Style{Host: "other-forge.example", Owner: "teapot/kitchen/tools", Sigil: "!", Pulls: "merge-requests"}
}

// World is a forge and a tracker with all that is on them. It is safe for concurrent use.
type World struct {
	// Style may be replaced until the first repository is added.
	Style Style

	dir   string
	clock func() time.Time

	mu     sync.Mutex
	repos  []*Repo
	issues []*Issue
	fault  Fault
	last   time.Time
	serial int64
}

// NewWorld keeps its repositories in dir, and dates what happens by the clock.
func NewWorld(dir string, clock func() time.Time) *World {
	usual := Style{Host: Host, Owner: "teapot", Pulls: "pull", Limits: forge.Limits{FileSize: 100 << 20}}
	return &World{Style: usual, dir: dir, clock: clock}
}

// Call names a method of the forge or the tracker, such as "Probe" or "SetStatus".
type Call string

// Fault is asked before each call, and its error is the call's answer. It may block, or act on the world.
type Fault func(Call) error

// Inject replaces the fault. With nil, all goes well again.
func (w *World) Inject(fault Fault) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.fault = fault
}

// answer makes one call of an adapter, with the world to itself.
func answer[T any](ctx context.Context, w *World, call Call, work func() (T, error)) (T, error) {
	w.mu.Lock()
	fault := w.fault
	w.mu.Unlock()
	err := context.Cause(ctx)
	if err == nil && fault != nil {
		err = fault(call)
	}
	if err != nil {
		var none T
		return none, err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	return work()
}

// obey is answer for a call that returns nothing.
func obey(ctx context.Context, w *World, call Call, work func() error) error {
	_, err := answer(ctx, w, call, func() (struct{}, error) { return struct{}{}, work() })
	return err
}

// stamp is later each time, even if the clock stands still.
func (w *World) stamp() time.Time {
	if now := w.clock().Round(0); now.After(w.last) {
		w.last = now
	} else {
		w.last = w.last.Add(time.Millisecond)
	}
	return w.last
}

func (w *World) nextID() int64 {
	w.serial++
	return w.serial
}

// Conversation is what issues and pull requests have in common.
type Conversation struct {
	world    *World
	updated  time.Time
	labels   []string
	signals  []task.Signal
	comments []task.Comment
}

// Comment adds a comment.
func (c *Conversation) Comment(by task.Login, body string) {
	c.world.mu.Lock()
	defer c.world.mu.Unlock()
	c.comment(by, body)
}

func (c *Conversation) comment(by task.Login, body string) {
	c.signal(task.Commented, by, text.Clean(body))
	c.comments = append(c.comments, c.world.newComment(by, c.updated, body))
}

// Label adds a label, anew if it is there already, or takes it off.
func (c *Conversation) Label(by task.Login, name string, on bool) {
	c.world.mu.Lock()
	defer c.world.mu.Unlock()
	name = text.Line(name)
	c.labels = slices.DeleteFunc(c.labels, func(label string) bool { return label == name })
	c.touch()
	if on {
		c.labels = append(c.labels, name)
		c.signal(task.LabelAdded, by, name)
	}
}

func (c *Conversation) touch() time.Time {
	c.updated = c.world.stamp()
	return c.updated
}

func (c *Conversation) signal(kind task.SignalKind, by task.Login, words string) {
	c.signals = append(c.signals, task.Signal{Kind: kind, Text: words, Author: task.Account{Login: by}, At: c.touch()})
}

func (c *Conversation) activity() task.Activity {
	return task.Activity{Labels: slices.Clone(c.labels), Signals: slices.Clone(c.signals)}
}
