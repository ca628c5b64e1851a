package failure_test

import (
	"testing"

	"pablo/core/task"
	"pablo/core/workflow/failure"
)

func TestOnlyWhatMattersMakesAFailureNew(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		one, other string
		same       bool
	}{
		{"--- FAIL: TestTax (0.01s)\n tax_test.go:12: got 3", "--- FAIL: TestTax (1.20s)\n tax_test.go:14: got 3", true},
		{"2026-01-02T10:00:00Z open /tmp/T123/001/db: denied", "2026-01-03T11:30:09Z open /tmp/T456/001/db: denied", true},
		{"ok  a\nFAIL b\nFAIL c", "FAIL c\nFAIL b\nok  a (cached)", true},
		{"panic at 0xc000123 in goroutine 7", "panic at 0xc000999 in goroutine 21", true},
		{"got 3, want 4", "got 5, want 4", false},
		{"FAIL b\nFAIL c", "FAIL b", false},
		{"a/x.go:1: unused", "b/x.go:1: unused", false},
	} {
		if same := failure.Exact(failure.Failure{Output: c.one}) == failure.Exact(failure.Failure{Output: c.other}); same != c.same {
			t.Errorf("%q and %q: same is %t", c.one, c.other, same)
		}
	}
}

func TestALessonsSignatureIsTheErrorInAnyLog(t *testing.T) {
	t.Parallel()
	gate := failure.Failure{Name: "make", Output: "building\nerror: lock file is stale\nit exited with status 2"}
	check := failure.Failure{Name: "unit", Output: "checking out\ninstalling\nerror: lock file is stale\n##[error]Process completed with exit code 1."}
	other := failure.Failure{Name: "unit", Output: "checking out\nerror: disk is full\n##[error]Process completed with exit code 1."}
	if gate.Signature() != check.Signature() || check.Signature() == other.Signature() || check.Headline() != "error: lock file is stale" {
		t.Error(gate.Headline(), check.Headline(), other.Headline())
	}
}

func TestStagnationIsThreeAlikeInARow(t *testing.T) {
	t.Parallel()
	for history, want := range map[string]bool{"aa": false, "aaa": true, "aba": false, "baaa": true, "aaab": false} {
		var signatures []task.Signature
		for _, letter := range history {
			signatures = append(signatures, task.Signature(letter))
		}
		if failure.Stagnant(signatures) != want {
			t.Errorf("%s: want %t", history, want)
		}
	}
}

func TestTheNewestLessonOfASignatureIsKept(t *testing.T) {
	t.Parallel()
	got := failure.Remember([]task.Lesson{{Signature: "a", Fix: "old"}, {Signature: "b"}}, []task.Lesson{{Signature: "a", Fix: "new"}})
	if len(got) != 2 || got[1].Fix != "new" {
		t.Errorf("got %+v", got)
	}
}

func TestALessonIsRecalledByTheLinesThatItQuotes(t *testing.T) {
	t.Parallel()
	now := failure.Failure{Output: "building\n--- FAIL: TestTax (0.31s)\n    tax_test.go:14: got 3\n    tax_test.go:15: expected a round sum\n##[error]no receipt\nFAIL"}
	for quoted, want := range map[string]bool{
		"--- FAIL: TestTax (0.01s) · tax_test.go:12: expected a round sum": true,
		"--- FAIL: TestTax (0.01s) · tax_test.go:12: expected a rou…":      true,
		"--- FAIL: TestTax (0.01s) · tax_t…":                               true,
		"##[error]no receipt":                                              true,
		"--- FAIL: TestTax (0.01s) · tax_test.go:12: got 5":                false,
		"--- FAIL: Test": false,
		"unbroken…":      false,
		"":               false,
	} {
		if got := failure.Recall([]task.Lesson{{Signature: "of other lines", Failure: quoted}}, []failure.Failure{now}); (len(got) == 1) != want {
			t.Errorf("%q: recalled should be %t", quoted, want)
		}
	}
	if len(failure.Recall([]task.Lesson{{Signature: now.Signature()}}, []failure.Failure{now})) != 1 {
		t.Error("a lesson is not recalled by its signature")
	}
}
