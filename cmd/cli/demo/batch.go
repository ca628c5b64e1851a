package demo

import (
	"errors"
	"sync"

	"pablo/core/engine"
	"pablo/core/storage"
)

// hurriedly runs play on an engine whose every transaction is part of one. Days go by in play, and flushing
// the disk for each of their moments would take seconds.
func (d *Demo) hurriedly(git engine.Git, play func() error) error {
	usual, ports := d.engine, d.ports
	defer func() { d.engine = usual }()
	return d.ports.Store.Update(func(w storage.Writer) error {
		ports.Git, ports.Store = git, &batch{writer: w}
		d.engine = engine.On(ports)
		err := play()
		return errors.Join(err, d.supervisors.Wait()) // none may outlive the transaction
	})
}

// batch is a store inside an open transaction. It cannot roll one write back.
type batch struct {
	mu      sync.Mutex
	writer  storage.Writer
	version uint64
}

func (b *batch) View(read func(storage.Reader) error) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	return read(b.writer)
}

func (b *batch) Update(write func(storage.Writer) error) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.version++
	return write(b.writer)
}

func (b *batch) Version() (uint64, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.version, nil
}
