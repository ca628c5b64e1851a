//go:build realtools

package main

import (
	"os"
	"path/filepath"
	"testing"
)

func TestRealGlabTellsTheSameStories(t *testing.T) {
	glab := filepath.Join(os.Getenv("PABLO_TOOLS"), "forges", "bin", "glab")
	if _, err := os.Stat(glab); err != nil {
		t.Fatalf("PABLO_TOOLS must name the folder of test tools: %v", err)
	}
	tellGitLabStories(t, glab)
}
