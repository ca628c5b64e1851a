package pi_test

import (
	"testing"

	"pablo/adapters/harness/harnesstest"
	"pablo/core/task"
)

func TestACompactionIsPaidFor(t *testing.T) {
	const compacted = `{"type":"compaction_end","result":{"usage":{"input":900,"cost":{"total":1}}}}`
	result := subject.Succeed(t, subject.Request(t, harnesstest.Prints(says("Done."), finish("stop", ""), compacted)+"exit"))
	result.ExpectUsage(t, task.Usage{Steps: 1, Tokens: 1000, Cost: 1.25})
}
