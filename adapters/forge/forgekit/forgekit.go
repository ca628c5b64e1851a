// Package forgekit holds what the adapters of forges share: running their CLIs, references to issues,
// and batches of calls.
package forgekit

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"

	"pablo/core/fault"
	"pablo/core/task"
	"pablo/core/text"
)

const (
	longestQuote = 300
	defaultWait  = time.Minute
	// No forge's window is longer, so a longer wait is a wrong clock or header.
	longestWait = time.Hour
)

// Quote makes a forge's or a CLI's words fit for an error.
func Quote(said string) string {
	return strings.TrimSuffix(text.Cut(text.Line(text.MaskSecrets(said)), longestQuote), ".")
}

// Unreachable explains what a CLI said when it failed, if that was for the network. Otherwise it is nil.
func Unreachable(host task.Host, stderr string) error {
	if !text.Says(stderr, "error connecting", "dial ", "connection re", "tls", "timeout", "eof", "no such host", "unreachable") {
		return nil
	}
	return fmt.Errorf("cannot reach %s (%s); check the network", host, Quote(text.FirstLine(stderr)))
}

// RetryAfter is how long a response that refuses for the rate asks to wait. header has its names in lower case.
func RetryAfter(header map[string]string) time.Duration {
	seconds, _ := strconv.Atoi(header["retry-after"]) // without it, the default
	return Wait(time.Duration(seconds) * time.Second)
}

// Wait keeps a wait for a rate limit within reason.
func Wait(asked time.Duration) time.Duration {
	return cmp.Or(min(max(asked, 0), longestWait), defaultWait)
}

// Each answers a batch with a call for each item, a few at a time. An Outage ends it, and is the error of the whole.
func Each[Item, Value any](ctx context.Context, items []Item, answer func(context.Context, Item) (Value, error)) ([]task.Result[Value], error) {
	const atOnce = 6
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	results, places := make([]task.Result[Value], len(items)), make(chan struct{}, atOnce)
	var running sync.WaitGroup
	for i, item := range items {
		if places <- struct{}{}; ctx.Err() != nil {
			break
		}
		running.Go(func() {
			defer func() { <-places }()
			value, err := answer(ctx, item)
			results[i].Err = err
			if err == nil {
				results[i].Value = value
			} else if fault.IsOutage(err) {
				stop(err)
			}
		})
	}
	running.Wait()
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return results, nil
}
