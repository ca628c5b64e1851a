package agent

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
)

// ErrRefused is wrapped by the error of a session manager that has not begun a turn, so that it can be taken here.
var ErrRefused = errors.New("refused")

// Hosted takes turns there, in a session manager. If that is missing or refuses, it says so and takes them here.
func Hosted(there, here Harness, tell func(refusal error) error) Harness {
	return &hosted{Harness: here, there: there, tell: tell}
}

type hosted struct {
	Harness
	there   Harness
	tell    func(refusal error) error
	refused atomic.Bool
}

func (h *hosted) Streams() bool {
	if h.refused.Load() {
		return h.Harness.Streams()
	}
	return h.there.Streams()
}

func (h *hosted) Run(ctx context.Context, request Request, emit func(Event)) error {
	refusal := h.there.Installed(request.Profile)
	if refusal == nil {
		refusal = h.there.Run(ctx, request, emit)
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
