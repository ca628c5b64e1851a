package agent

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
)

// ErrRefused is wrapped by the error of a session manager that has not begun the turn, which can therefore run headless.
var ErrRefused = errors.New("refused")

// Hosted runs turns in a session manager. If that is missing or refuses, it calls tell and runs them headless.
func Hosted(host, headless Harness, tell func(refusal error) error) Harness {
	return &hosted{Harness: headless, host: host, tell: tell}
}

type hosted struct {
	Harness
	host    Harness
	tell    func(refusal error) error
	refused atomic.Bool
}

func (h *hosted) Streams() bool {
	if h.refused.Load() {
		return h.Harness.Streams()
	}
	return h.host.Streams()
}

func (h *hosted) Run(ctx context.Context, request Request, emit func(Event)) error {
	refusal := h.host.Installed(request.Profile)
	if refusal == nil {
		refusal = h.host.Run(ctx, request, emit)
		if !errors.Is(refusal, ErrRefused) {
			return refusal
		}
	}
	h.refused.Store(true)
	emit(Logged{Line: fmt.Sprintf("falling back to headless: %s", refusal)})
	if err := h.tell(refusal); err != nil {
		return err
	}
	return h.Harness.Run(ctx, request, emit)
}
