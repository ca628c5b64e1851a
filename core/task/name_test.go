package task

import "testing"

func TestANameSaysItsProjectOnlyAsAWholeWord(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]bool{"app#1": true, "app!1": true, "app:WEB-1": true, "apple#1": false, "app-1": false, "#1": false} {
		if Project("app").Names(name) != want {
			t.Errorf("for %s it is not %v", name, want)
		}
	}
}
