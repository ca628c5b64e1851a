package opencode

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"pablo/core/agent"
)

const mostTries = 3

type model struct {
	ID, ProviderID string
	Variants       []variant
}

type variant struct{ ID string }

func (m model) name() string { return m.ProviderID + "/" + m.ID }

// fitEffort gives the profile that OpenCode 2 can take. There an effort is a variant of a named model,
// and one that the model lacks fails the run, where OpenCode 1 goes on without it.
func fitEffort(ctx context.Context, d database, request agent.Request, emit func(agent.Event)) agent.Profile {
	profile := request.Profile
	if profile.Effort == "" || strings.Contains(profile.Model, "#") {
		profile.Effort = ""
		return profile
	}
	var why string
	chosen, err := findModel(ctx, d, request)
	// On a busy machine OpenCode gives up on this question, although a run would wait.
	for tries := 1; err != nil && tries < mostTries; tries++ {
		chosen, err = findModel(ctx, d, request)
	}
	switch {
	case err != nil && profile.Model != "":
		return profile // the run will say so if the model lacks the variant
	case err != nil:
		why = fmt.Sprintf("OpenCode did not tell its default model (%v)", err)
	case !slices.Contains(chosen.Variants, variant{profile.Effort}):
		why = fmt.Sprintf("The model has no variant %q", profile.Effort)
	default:
		profile.Model = chosen.name()
		return profile
	}
	emit(agent.Logged{Line: why + ", so the model runs with its usual effort."})
	profile.Effort = ""
	return profile
}

// findModel gives the default model for an empty name, and nothing for an unknown one, which the run will report.
func findModel(ctx context.Context, d database, request agent.Request) (model, error) {
	name := request.Profile.Model
	if name == "" {
		return get[model](ctx, d, request, "/api/model/default")
	}
	models, err := get[[]model](ctx, d, request, "/api/model")
	if i := slices.IndexFunc(models, func(m model) bool { return m.name() == name }); i >= 0 {
		return models[i], nil
	}
	return model{}, err
}

func get[T any](ctx context.Context, d database, request agent.Request, path string) (T, error) {
	var reply struct{ Data T }
	out, err := d.ask(ctx, request, nil, "api", "--standalone", "get", path)
	if err == nil {
		err = json.NewDecoder(bytes.NewReader(out)).Decode(&reply)
	}
	return reply.Data, err
}
