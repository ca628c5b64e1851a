//go:build realtools

package main

import (
	"os"
	"path/filepath"
	"testing"
)

func TestRealGhTellsTheSameStories(t *testing.T) {
	gh := filepath.Join(os.Getenv("PABLO_TOOLS"), "conda", "bin", "gh")
	if _, err := os.Stat(gh); err != nil {
		t.Fatalf("PABLO_TOOLS must name the folder of test tools: %v", err)
	}
	tellStories(t, gh)
}
