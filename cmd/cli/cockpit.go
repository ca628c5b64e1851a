package cli

import (
	"context"
	"errors"

	"pablo/core/engine"
)

type cockpitOptions struct {
	where engine.Where
	// banner stays on the screen, for a world that is not the user's own.
	banner string
}

func (a *app) cockpit(_ context.Context, _ *world, _ cockpitOptions) error {
	return errors.New("no cockpit yet")
}
