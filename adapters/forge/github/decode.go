package github

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"

	"pablo/adapters/forge/forgekit"
)

// decode reads an answer, and refuses one that lacks anything: encoding/json alone would turn a
// null list of checks into an empty one. A pointer or an item of a list may be null, a field tagged `gh:"optional"` may
// also be absent, and everything else must be there.
func decode[R any](raw json.RawMessage) (R, error) {
	var reply R
	var tree any
	if err := cmp.Or(json.Unmarshal(raw, &tree), json.Unmarshal(raw, &reply)); err != nil {
		return reply, fmt.Errorf("GitHub's answer is malformed: %s", forgekit.Quote(err.Error()))
	}
	if gap := findGap(reflect.TypeFor[R](), tree, "all data"); gap != "" {
		return reply, incomplete(gap)
	}
	return reply, nil
}

func incomplete(gap string) error {
	return fmt.Errorf("GitHub's answer is incomplete (it lacks %s); try again later", gap)
}

// findGap names the first thing that want needs and the JSON value called name does not have.
func findGap(want reflect.Type, value any, name string) string {
	if want.Kind() == reflect.Pointer {
		if value == nil {
			return ""
		}
		want = want.Elem()
	}
	switch value := value.(type) {
	case nil:
		return name
	case []any:
		for _, element := range value {
			if gap := findGap(want.Elem(), element, "one of "+name); gap != "" && element != nil {
				return gap
			}
		}
	case map[string]any:
		if want.Kind() == reflect.Struct {
			return findFieldGap(want, value, name)
		}
	}
	return ""
}

func findFieldGap(want reflect.Type, object map[string]any, name string) string {
	for field := range want.Fields() {
		key, value, present := lookUp(object, cmp.Or(field.Tag.Get("json"), field.Name))
		gap := ""
		switch {
		case field.Anonymous:
			gap = findFieldGap(field.Type, object, name)
		case value == nil && field.Tag.Get("gh") == "optional":
		case !present:
			gap = key
		case key == "nodes":
			gap = findGap(field.Type, value, "the "+name)
		default:
			gap = findGap(field.Type, value, key)
		}
		if gap != "" {
			return gap
		}
	}
	return ""
}

// lookUp matches keys as encoding/json does, in any letter case.
func lookUp(object map[string]any, name string) (key string, value any, present bool) {
	for key, value := range object {
		if strings.EqualFold(key, name) {
			return key, value, true
		}
	}
	return name, nil, false
}
