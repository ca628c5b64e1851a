package config

import (
	"slices"
	"strings"

	"pablo/core/tomlfile"

	"github.com/BurntSushi/toml"
)

type node = tomlfile.Node

// anyName ends the name of a key that stands for whatever names the user gives, as in "states.NAME".
const anyName = "NAME"

// key is one line of the schema. Lines are applied in order, and several may have one name.
type key struct {
	// name is dotted, and relative to the table that the schema is applied to.
	name string
	read func(node) error
	// open gives the schema of a table that the user names. Such a key has no read.
	open func(node) (schema, error)
}

type schema []key

// parser turns a node into a setting, or into an error at its line.
type parser[Value any] func(node) (Value, error)

func into[Value any](name string, target *Value, parse parser[Value]) key {
	return key{name: name, read: func(n node) (err error) {
		*target, err = parse(n)
		return err
	}}
}

func under(table string, keys schema) schema {
	for i := range keys {
		keys[i].name = table + "." + keys[i].name
	}
	return keys
}

// apply refuses the first key that the schema lacks, and then reads those that it has.
func (keys schema) apply(table node) error {
	if err := keys.refuseUnknown("", table); err != nil {
		return err
	}
	for _, k := range keys {
		for _, n := range keys.matches(k, table) {
			if err := k.apply(n); err != nil {
				return err
			}
		}
	}
	return nil
}

func (k key) apply(n node) error {
	if k.read != nil {
		return k.read(n)
	}
	keys, err := k.open(n)
	if err != nil {
		return err
	}
	return keys.apply(n)
}

func (keys schema) matches(k key, table node) []node {
	if k.name == anyName {
		return table.Children()
	}
	parent, named := strings.CutSuffix(k.name, "."+anyName)
	found, ok := table.Find(parent)
	switch {
	case !ok:
		return nil
	case !named:
		return []node{found}
	}
	fixed := keys.namesIn(parent + ".")
	return slices.DeleteFunc(found.Children(), func(n node) bool { return slices.Contains(fixed, n.Name()) })
}

func (keys schema) refuseUnknown(prefix string, table node) error {
	fixed, open := keys.namesIn(prefix), keys.has(prefix+anyName)
	if !table.IsTable() {
		if len(fixed) == 0 {
			return table.Mismatch("a table")
		}
		return table.Mismatch("a table with keys such as " + fixed[0])
	}
	for _, n := range table.Children() {
		known := slices.Contains(fixed, n.Name())
		if known && !keys.has(prefix+n.Name()) {
			if err := keys.refuseUnknown(prefix+n.Name()+".", n); err != nil {
				return err
			}
		}
		// Among fixed keys, only a table can be one that the user named.
		if !known && (!open || len(fixed) > 0 && !n.IsTable()) {
			return n.Place().Errorf("unknown key %s: %s", n.Key, keys.cureFor(n, prefix))
		}
	}
	return nil
}

func (keys schema) has(name string) bool {
	return slices.ContainsFunc(keys, func(k key) bool { return k.name == name })
}

// namesIn lists the fixed names directly below a prefix, which is empty or ends in a dot.
func (keys schema) namesIn(prefix string) []string {
	var names []string
	for _, k := range keys {
		if rest, below := strings.CutPrefix(k.name, prefix); below {
			if name, _, _ := strings.Cut(rest, "."); name != anyName && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// everyKey lists all full keys, with NAME for each name that is the user's to choose.
func everyKey() []string {
	var names []string
	var collect func(prefix string, keys schema)
	collect = func(prefix string, keys schema) {
		for _, k := range keys {
			if k.open != nil {
				below, _ := k.open(node{Key: toml.Key{"sample"}})
				collect(prefix+k.name+".", below)
			} else if !slices.Contains(names, prefix+k.name) {
				names = append(names, prefix+k.name)
			}
		}
	}
	collect("", newLoader(Paths{}, Choices{}).topKeys())
	return names
}
