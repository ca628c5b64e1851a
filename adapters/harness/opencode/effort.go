package opencode

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"os"

	"slices"
	"strings"
	"time"

	"pablo/adapters/harness"
	"pablo/adapters/machine/proc"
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
func fitEffort(ctx context.Context, request agent.Request, emit func(agent.Event)) agent.Profile {
	profile := request.Profile
	if profile.Effort == "" || strings.Contains(profile.Model, "#") {
		profile.Effort = ""
		return profile
	}
	var why string
	chosen, err := findModel(ctx, request)
	// On a busy machine OpenCode gives up on this question, although a run would wait.
	for tries := 1; err != nil && tries < mostTries; tries++ {
		chosen, err = findModel(ctx, request)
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
func findModel(ctx context.Context, request agent.Request) (model, error) {
	name := request.Profile.Model
	if name == "" {
		return ask[model](ctx, request, "/api/model/default")
	}
	models, err := ask[[]model](ctx, request, "/api/model")
	if i := slices.IndexFunc(models, func(m model) bool { return m.name() == name }); i >= 0 {
		return models[i], nil
	}
	return model{}, err
}

// ask keeps the reply out of logs and errors, since it holds the providers' keys.
func ask[T any](ctx context.Context, request agent.Request, path string) (T, error) {
	var reply struct{ Data T }
	// OpenCode exits before a long reply has got through a pipe, so it writes to a file that has no name.
	out, err := os.CreateTemp("", "pablo-opencode-")
	if err != nil {
		return reply.Data, err
	}
	defer out.Close()
	os.Remove(out.Name())
	err = harness.Ask(ctx, request, needs(request), proc.Command{
		Name: program, Args: []string{"api", "--standalone", "get", path}, Env: noProjectConfig,
		Stdout: out, Tag: rand.Text(), Timeout: time.Minute,
	})
	if err == nil {
		err = json.NewDecoder(io.NewSectionReader(out, 0, math.MaxInt64)).Decode(&reply)
	}
	return reply.Data, err
}
