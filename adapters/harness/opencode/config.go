package opencode

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/tailscale/hujson"

	"pablo/adapters/harness"
	"pablo/core/agent"
)

const configVariable = "OPENCODE_CONFIG_CONTENT"

// object leaves its values as they were written, since the order of keys within them has meaning.
type object map[string]json.RawMessage

// merged are the settings that pablo adds to. It replaces any others that it sets.
type merged struct {
	Agent        object            `json:"agent"`
	Experimental object            `json:"experimental"`
	Instructions []json.RawMessage `json:"instructions"`
	Plugin       []json.RawMessage `json:"plugin"`
}

type definition struct {
	Mode       string      `json:"mode"`
	Prompt     string      `json:"prompt,omitempty"`
	Permission permissions `json:"permission"`
}

// configuration adds the run's agent to what the user has in the same variable.
func configuration(users, name, system string, request agent.Request, guard harness.Guard) (string, error) {
	config, extended, err := parseConfig(users)
	if err != nil {
		return "", fmt.Errorf("%s is not valid configuration, so correct or unset it: %w", configVariable, err)
	}
	extended.Agent = with(extended.Agent, name, definition{Mode: "primary", Prompt: system, Permission: permissionsFor(request)})
	// Otherwise a refused call can end the run with no answer.
	extended.Experimental = with(extended.Experimental, "continue_loop_on_deny", true)
	config["agent"], config["experimental"] = harness.Encode(extended.Agent), harness.Encode(extended.Experimental)
	guideDir := cmp.Or(request.GuideDir, request.Dir)
	if guide, _ := harness.Guide(guideDir); guide != "" {
		config["instructions"] = harness.Encode(append(extended.Instructions, literal(filepath.Join(guideDir, guide))))
	}

	// If OpenCode does not find an agent, it silently takes the default one, which may write.
	config["default_agent"] = literal(name)
	config["share"] = literal("disabled")
	config["autoupdate"], config["snapshot"] = literal(false), literal(false)
	if request.Profile.ReadOnly() {
		// Language servers and formatters run the project's own code.
		config["lsp"], config["formatter"] = literal(false), literal(false)
		// An agent with a shell would only walk round the guard.
		plugin := url.URL{Scheme: "file", Path: guard.Dir()}
		config["plugin"] = harness.Encode(append(extended.Plugin, literal(plugin.String())))
	}
	return string(harness.Encode(config)), nil
}

func parseConfig(content string) (object, merged, error) {
	config, extended := object{}, merged{}
	content = strings.TrimSpace(content)
	if content == "" || content == "null" {
		return config, extended, nil
	}
	plain, err := hujson.Standardize([]byte(content + "\n"))
	if err == nil {
		err = json.Unmarshal(plain, &config)
	}
	if err == nil {
		err = json.Unmarshal(plain, &extended)
	}
	return config, extended, err
}

func with[T any](o object, key string, value T) object {
	if o == nil {
		o = object{}
	}
	o[key] = literal(value)
	return o
}

// literal encodes a value so that OpenCode, which expands {env:…} and {file:…} before it parses, finds none in it.
func literal[T any](value T) json.RawMessage {
	return json.RawMessage(strings.NewReplacer("{env:", `\u007benv:`, "{file:", `\u007bfile:`).Replace(string(harness.Encode(value))))
}
