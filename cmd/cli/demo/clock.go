package demo

import (
	"context"
	"sync/atomic"
	"time"
)

// clock is the real time, shifted. While it is hurried, waiting shifts it further and takes no time.
type clock struct {
	shift   atomic.Int64
	hurried atomic.Bool
}

func (c *clock) now() time.Time { return time.Now().Round(0).Add(time.Duration(c.shift.Load())) }

func (c *clock) skip(d time.Duration) { c.shift.Add(int64(d)) }

// setBack makes it a time in the past, and hurries the clock.
func (c *clock) setBack(ago time.Duration) {
	c.shift.Store(-int64(ago))
	c.hurried.Store(true)
}

// release returns to the real time.
func (c *clock) release() {
	c.shift.Store(0)
	c.hurried.Store(false)
}

func (c *clock) sleep(ctx context.Context, d time.Duration) error {
	if c.hurried.Load() {
		c.skip(d)
		return context.Cause(ctx)
	}
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return context.Cause(ctx)
}
