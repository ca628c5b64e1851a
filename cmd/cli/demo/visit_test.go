package demo

import (
	"strings"
	"testing"
	"time"

	"pablo/adapters/config"
	"pablo/adapters/machine/files"
	"pablo/adapters/machine/shell"
	"pablo/core/engine"
	"pablo/core/query"
	"pablo/store"
)

func anotherProcessOnlyLooks(t *testing.T, v visit) {
	paths, err := config.Locate(func(name string) string { return map[string]string{"PABLO_HOME": v.Home()}[name] })
	v.must(err)
	equal(t, "which are a demo's homes", []bool{IsHome(paths), IsHome(config.Paths{Config: t.TempDir()})}, []bool{true, false})
	ports := engine.Ports{Store: store.New(paths.State), Locks: store.NewLocks(paths.State), Files: files.New(paths.State), Shell: shell.Shell{}, Clock: time.Now}
	Visit(paths, &ports)
	seen, err := engine.On(ports).Snapshot(t.Context(), query.Filter{})
	v.must(err)
	equal(t, "the tasks that it sees", seen.Board.Tally().Tasks, v.snapshot().Board.Tally().Tasks)
	if _, err := engine.On(ports).Park(t.Context(), v.id("SHOP-231")); err == nil || !strings.Contains(err.Error(), "only its cockpit") {
		t.Errorf("parking a task gave %v", err)
	}
}
