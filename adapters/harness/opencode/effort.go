package opencode

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"

	"slices"
	"strings"
	"time"

	"pablo/adapters/proc"
	"pablo/core/agent"
)

type model struct {
	ID, ProviderID string
	Variants       []variant
}

type variant struct{ ID string }

func (m model) name() string { return m.ProviderID + "/" + m.ID }

// fitEffort gives the profile that OpenCode 2 can take. There an effort is a variant of a named model,
// and one that the model lacks fails the run, where OpenCode 1 goes on without it.
func fitEffort(ctx context.Context, request agent.Request, emit func(agent.Event)) (agent.Profile, error) {
	profile := request.Profile
	if profile.Effort == "" || strings.Contains(profile.Model, "#") {
		profile.Effort = ""
		return profile, nil
	}
	chosen, err := findModel(ctx, request.Dir, profile.Model)
	if err != nil {
		return profile, fmt.Errorf("asking OpenCode which efforts the model has: %w", err)
	}
	if slices.Contains(chosen.Variants, variant{profile.Effort}) {
		profile.Model = chosen.name()
		return profile, nil
	}
	emit(agent.Logged{Line: fmt.Sprintf("The model has no variant %q, so it runs with its usual effort.", profile.Effort)})
	profile.Effort = ""
	return profile, nil
}

// findModel gives the default model for an empty name, and nothing for an unknown one, which the run will report.
func findModel(ctx context.Context, dir, name string) (model, error) {
	if name == "" {
		return ask[model](ctx, dir, "/api/model/default")
	}
	models, err := ask[[]model](ctx, dir, "/api/model")
	if i := slices.IndexFunc(models, func(m model) bool { return m.name() == name }); i >= 0 {
		return models[i], nil
	}
	return model{}, err
}

// ask keeps the reply out of logs and errors, since it holds the providers' keys.
func ask[T any](ctx context.Context, dir, path string) (T, error) {
	var reply struct{ Data T }
	out, err := proc.Command{
		Name: program, Args: []string{"api", "--standalone", "get", path}, Dir: dir, Env: noProjectConfig, Tag: rand.Text(), Timeout: time.Minute,
	}.Output(ctx)
	if err == nil {
		err = json.Unmarshal(out, &reply)
	}
	return reply.Data, err
}
