package text

import (
	"slices"
	"strings"
	"sync"
)

// hint is a text without which a shape cannot be there.
type hint struct {
	text  string
	shape int
}

// hintIndex finds every hint in one pass, so that a new shape costs ordinary text nothing.
type hintIndex struct {
	// shapes are at most 64.
	shapes []shape
	// bucket numbers, from one, the hints whose first three bytes hash alike.
	bucket  [1 << 13]uint8
	buckets [][]hint
}

var allShapes = sync.OnceValue(func() *hintIndex {
	index := &hintIndex{shapes: slices.Concat(tokens, likelySecrets), buckets: [][]hint{nil}}
	for i, shape := range index.shapes {
		for _, text := range shape.hints {
			bucket := &index.bucket[hashOfThree(text)]
			if *bucket == 0 {
				*bucket, index.buckets = uint8(len(index.buckets)), append(index.buckets, nil)
			}
			index.buckets[*bucket] = append(index.buckets[*bucket], hint{text, i})
		}
	}
	return index
})

func hashOfThree(s string) uint { return (uint(s[2]) ^ uint(s[1])<<3 ^ uint(s[0])<<6) % (1 << 13) }

// find runs those of the first n shapes that s has a hint of.
func (x *hintIndex) find(found []span, s string, n int) []span {
	var tried uint64
	for rest := s; len(rest) >= 3; rest = rest[1:] {
		bucket := x.bucket[hashOfThree(rest)]
		if bucket == 0 {
			continue
		}
		for _, hint := range x.buckets[bucket] {
			if hint.shape < n && tried&(1<<hint.shape) == 0 && strings.HasPrefix(rest, hint.text) {
				tried |= 1 << hint.shape
				found = x.shapes[hint.shape].find(found, s)
			}
		}
	}
	return found
}

// spellings gives each word in lower case, capitalised and in upper case.
func spellings(words ...string) (all []string) {
	for _, word := range words {
		all = append(all, word, strings.ToUpper(word[:1])+word[1:], strings.ToUpper(word))
	}
	return all
}
