package contract

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"pablo/adapters/forge/forgekit"
	"pablo/adapters/machine/proc"
	"pablo/core/forge"
	"pablo/core/task"
	"pablo/core/text"
	"pablo/core/tracker"
)

// Reading is a forge with a pull request and an issue, each with as much on it as the adapter can read.
type Reading struct {
	// Open makes adapters that remember nothing.
	Open  func() (forge.Forge, tracker.Tracker)
	Pull  task.PullRef
	Issue task.IssueRef
}

// FuzzReplies records what a CLI prints for all that a poll reads, and plays it back with any two of its JSON values replaced.
// Whatever the adapter then accepts must be whole, and neither that nor an error may hold what a terminal would obey.
func FuzzReplies(f *testing.F, r Reading) {
	var tape tape
	if got := r.readAll(forgekit.WithRunner(f.Context(), tape.record)); len(got.Errors) > 0 || len(got.Pull.Checks) == 0 || len(got.Pull.OpenThreads) == 0 {
		f.Fatalf("the sound replies are read as %+v", got)
	}
	for at, value := range tape.edited(nil).values {
		edit := "null"
		if _, isString := value.(string); isString {
			edit = "a\x1b[2J\nb"
		}
		f.Add(uint16(at), edit, uint16(at), "null")
	}
	f.Fuzz(func(t *testing.T, at uint16, value string, alsoAt uint16, other string) {
		edits := map[int]string{int(alsoAt): other}
		edits[int(at)] = value
		synctest.Test(t, func(t *testing.T) { // so that no pause takes time
			played := tape.edited(edits)
			r.readAll(forgekit.WithRunner(t.Context(), played.play)).check(t, r)
			if n := played.requests.Load(); n > mostRequests {
				t.Errorf("it made %d requests", n)
			}
		})
	})
}

// mostRequests is beyond the pages that an adapter reads of a few lists.
const mostRequests = 5000

// facts are what was read. Each is zero if there was an error for it.
type facts struct {
	Pull     task.PullRequest
	Probed   forge.Probed
	Mine     []task.PullSummary
	Issue    task.IssueText
	Observed task.Issue
	Errors   []string
}

func keep[T any](f *facts, into *T) func(T, error) {
	return func(value T, err error) {
		if err != nil {
			f.Errors = append(f.Errors, err.Error())
			return
		}
		*into = value
	}
}

func (r Reading) readAll(ctx context.Context) *facts {
	pulls, issues := r.Open()
	f, repo := &facts{}, r.Pull.Repo
	keep(f, &f.Pull)(task.Only(pulls.Fetch(ctx, repo.Host, []task.PullRef{r.Pull})))
	keep(f, &f.Probed)(task.Only(pulls.Probe(ctx, repo.Host, []forge.Probe{{Repo: repo, Number: r.Pull.Number, Known: &f.Pull, Branch: f.Pull.Branch}})))
	keep(f, &f.Mine)(pulls.Mine(ctx, repo.Host, []task.Repo{repo}))
	keep(f, &f.Issue)(issues.Read(ctx, r.Issue))
	keep(f, &f.Observed)(task.Only(issues.Observe(ctx, []tracker.Watch{{Ref: r.Issue}})))
	return f
}

func (f *facts) check(t *testing.T, asked Reading) {
	eachString(reflect.ValueOf(f), "", func(path, value string) {
		field := path[strings.LastIndexByte(path, '.')+1:]
		long := slices.Contains([]string{"Body", "Text", "Code", "Errors"}, field)
		if value != text.Clean(value) || !long && strings.Contains(value, "\n") {
			t.Errorf("%s is %q", path, value)
		}
	})
	pull, talk := f.Pull, f.Pull.Written()
	if pull.State == "" {
		return
	}
	if pull.Ref != asked.Pull || pull.Fingerprint == "" || pull.Head == "" && pull.State == task.PullOpen {
		t.Errorf("%s is accepted at %q, with the fingerprint %q", pull.Ref, pull.Head, pull.Fingerprint)
	}
	if !slices.Equal(pull.OpenThreads, talk.OpenThreads()) || slices.ContainsFunc(talk.Threads, func(thread task.Thread) bool { return len(thread.Comments) == 0 }) {
		t.Errorf("%q are said to be open of %+v", pull.OpenThreads, talk.Threads)
	}
	if !slices.IsSortedFunc(pull.Reviews, func(a, b task.Review) int { return a.At.Compare(b.At) }) {
		t.Errorf("the reviews are out of order: %+v", pull.Reviews)
	}
}

func eachString(v reflect.Value, path string, visit func(path, value string)) {
	switch v.Kind() {
	case reflect.String:
		visit(path, v.String())
	case reflect.Pointer:
		eachString(v.Elem(), path, visit)
	case reflect.Slice:
		for _, item := range v.Seq2() {
			eachString(item, path, visit)
		}
	case reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() {
				eachString(value, path+"."+field.Name, visit)
			}
		}
	default:
	}
}

// tape has a CLI's output for each request.
type tape struct {
	mu      sync.Mutex
	replies map[string]recorded
}

type recorded struct {
	head string
	body any
}

// requestOf uses the command's input up, and returns it.
func requestOf(cmd proc.Command) (request string, input []byte) {
	if cmd.Stdin != nil {
		input, _ = io.ReadAll(cmd.Stdin) // it is in memory
	}
	return fmt.Sprint(cmd.Args, string(input)), input
}

func (t *tape) record(ctx context.Context, cmd proc.Command) error {
	var output bytes.Buffer
	request, input := requestOf(cmd)
	cmd.Stdin, cmd.Stdout = bytes.NewReader(input), io.MultiWriter(cmd.Stdout, &output)
	if cmd.Stderr != nil {
		cmd.Stderr = cmd.Stdout
	}
	err := cmd.Run(ctx)
	var res forgekit.Response
	_, _ = res.Write(output.Bytes()) // the adapter's own has said what is wrong
	reply, decoder := recorded{head: output.String()[:output.Len()-res.Body.Len()]}, json.NewDecoder(&res.Body)
	decoder.UseNumber()
	if decoder.Decode(&reply.body) != nil {
		reply.head = output.String()
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.replies == nil {
		t.replies = map[string]recorded{}
	}
	t.replies[request] = reply
	return err
}

// playback is a tape with some values replaced.
type playback struct {
	edits   map[int]string
	outputs map[string]string
	// values are those of all replies, as they were recorded.
	values   []any
	requests atomic.Int64
}

// edited numbers every value, and puts the edits in: as JSON if they are that, and else as strings.
func (t *tape) edited(edits map[int]string) *playback {
	p := &playback{edits: edits, outputs: map[string]string{}}
	for _, request := range slices.Sorted(maps.Keys(t.replies)) {
		reply := t.replies[request]
		p.outputs[request] = reply.head
		if reply.body != nil {
			body, _ := json.Marshal(p.edit(reply.body)) // it has only what was decoded or is valid
			p.outputs[request] += string(body)
		}
	}
	return p
}

func (p *playback) edit(value any) any {
	edit, edited := p.edits[len(p.values)]
	p.values = append(p.values, value)
	switch parts := value.(type) {
	case []any:
		parts = slices.Clone(parts)
		for i := range parts {
			parts[i] = p.edit(parts[i])
		}
		value = parts
	case map[string]any:
		parts = maps.Clone(parts)
		for _, name := range slices.Sorted(maps.Keys(parts)) {
			parts[name] = p.edit(parts[name])
		}
		value = parts
	}
	switch {
	case !edited:
		return value
	case json.Valid([]byte(edit)):
		return json.RawMessage(edit)
	}
	return edit
}

func (p *playback) play(_ context.Context, cmd proc.Command) error {
	request, _ := requestOf(cmd)
	output, known := p.outputs[request]
	if p.requests.Add(1) > mostRequests || !known {
		output = "HTTP/1.1 404 Not Found\n\n{}"
	}
	_, err := io.WriteString(cmd.Stdout, output)
	return err
}
