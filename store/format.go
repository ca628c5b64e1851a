package store

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"
	"os"
)

// formatVersion grows when an older pablo would misread the file. A new field or kind of record needs no new version.
// Every version keeps bucketName, the format record and its checksum, so that an older pablo can tell newer from damaged.
const formatVersion = 1

const bucketName = "pablo"

// kind is a key's first byte. Keys are sorted, so the records of one kind lie together and are read without the rest.
type kind byte

// The kinds of record, with the ids that follow in their keys.
const (
	kindFormat       kind = 'F'
	kindCounters     kind = 'C'
	kindRestored     kind = 'D' // when the notice of a restore was left
	kindShared       kind = 'S'
	kindInbox        kind = 'i'
	kindLessons      kind = 'l'
	kindCheckHistory kind = 'k' // project's name
	kindSummary      kind = 'U'
	kindTask         kind = 'T' // task
	kindArchived     kind = 'a' // task
	kindTransition   kind = 'h' // task, entry
	kindNote         kind = 'n' // task, entry
	kindDiscussion   kind = 'd' // task
	kindDrafts       kind = 'w' // task
	kindRun          kind = 'r' // run
	kindActiveRun    kind = 'A' // run
	kindRunOfTask    kind = 'o' // task, run
)

type key []byte

func (k kind) key(ids ...int) key {
	built := key{byte(k)}
	for _, id := range ids {
		built = binary.BigEndian.AppendUint64(built, uint64(id))
	}
	return built
}

// withChecksum puts a checksum of key and body before the body, since bbolt checks none of its data pages.
func withChecksum(k key, body []byte) []byte {
	return append(binary.BigEndian.AppendUint32(nil, checksum(k, body)), body...)
}

func verifyChecksum(k key, stored []byte) (body []byte, intact bool) {
	if len(stored) < crc32.Size {
		return nil, false
	}
	body = stored[crc32.Size:]
	return body, binary.BigEndian.Uint32(stored) == checksum(k, body)
}

func checksum(k key, body []byte) uint32 {
	return crc32.Update(crc32.ChecksumIEEE(k), crc32.IEEETable, body)
}

// counters are the last numbers given out. A copy in the gate file outlives a restore, so none is given out twice.
type counters struct {
	Commit uint64 `json:"commit"`
	Task   int    `json:"task"`
	Run    int    `json:"run"`
	Entry  int    `json:"entry"`
}

func (c counters) atLeast(floor counters) counters {
	return counters{
		Commit: max(c.Commit, floor.Commit),
		Task:   max(c.Task, floor.Task),
		Run:    max(c.Run, floor.Run),
		Entry:  max(c.Entry, floor.Entry),
	}
}

// countersIn reads the gate file's copy. One that is absent or torn counts as zero.
func countersIn(gate *os.File) counters {
	const longest = 256
	var c counters
	stored, _ := io.ReadAll(io.NewSectionReader(gate, 0, longest))
	if body, intact := verifyChecksum(kindCounters.key(), stored); !intact || json.Unmarshal(body, &c) != nil {
		return counters{}
	}
	return c
}

// copyTo may fail unnoticed: the store holds the counters that matter while it is whole.
func (c counters) copyTo(gate *os.File) {
	body, _ := json.Marshal(c)
	if n, err := gate.WriteAt(withChecksum(kindCounters.key(), body), 0); err == nil {
		_ = gate.Truncate(int64(n))
	}
}

// NewerError refuses a file that a later pablo wrote.
type NewerError struct {
	File   string
	Format int
}

func (e *NewerError) Error() string {
	return fmt.Sprintf("%s was written by a newer pablo (format %d; this one reads %d) and is left untouched: upgrade pablo",
		e.File, e.Format, formatVersion)
}
