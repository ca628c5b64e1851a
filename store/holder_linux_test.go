package store

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"pablo/core/storage"
)

func TestABusyStoreNamesTheProcess(t *testing.T) {
	t.Parallel()
	s := New(t.TempDir())
	gate, err := s.lockGate()
	same(t, err, nil)
	defer release(gate)
	s.gateWait = time.Millisecond
	err = s.Update(func(storage.Writer) error { return nil })
	if err == nil || !strings.Contains(err.Error(), fmt.Sprint("process ", os.Getpid())) {
		t.Errorf("got %v", err)
	}
}
