package web

import (
	"slices"
	"sync"
	"time"

	g "maragu.dev/gomponents"
)

// knownPages are the last good bodies of the pages that were read last, for when the store cannot be.
type knownPages struct {
	mu    sync.Mutex
	pages []knownPage
}

type knownPage struct {
	path, title string
	body        g.Node
	at          time.Time
}

func (k *knownPages) keep(page knownPage) {
	const most = 16
	k.mu.Lock()
	defer k.mu.Unlock()
	k.pages = slices.DeleteFunc(k.pages, func(other knownPage) bool { return other.path == page.path })
	k.pages = append(slices.Delete(k.pages, 0, max(0, len(k.pages)-most+1)), page)
}

func (k *knownPages) find(path string) (knownPage, bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if i := slices.IndexFunc(k.pages, func(page knownPage) bool { return page.path == path }); i >= 0 {
		return k.pages[i], true
	}
	return knownPage{}, false
}
