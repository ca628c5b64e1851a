package cilog_test

import (
	"fmt"
	"io"
	"runtime"
	"strings"
	"testing"
	"unicode/utf8"

	"pablo/core/cilog"
	"pablo/core/expect"
	"pablo/core/task"
	"pablo/core/text"
)

func numbered(format string, n int) string {
	var lines strings.Builder
	for i := range n {
		fmt.Fprintf(&lines, format+"\n", i)
	}
	return lines.String()
}

// step is one of GitHub Actions, which fails if its exit code is not zero.
func step(command, output string, code int) string {
	log := "##[group]Run " + command + "\n" + command + "\nshell: /bin/sh\nenv:\n  COLOUR: no\n##[endgroup]\n" + output
	if code != 0 {
		log += fmt.Sprintf("##[error]Process completed with exit code %d.\n", code)
	}
	return log
}

func stamped(log string) string {
	return "2030-01-02T03:04:05.1234567Z " + strings.ReplaceAll(strings.TrimSuffix(log, "\n"), "\n", "\n2030-01-02T03:04:05.1234567Z ") + "\n"
}

func TestTheCauseAsEachToolReportsIt(t *testing.T) {
	t.Parallel()
	for tool, c := range map[string]struct{ output, want string }{
		"go test": {"=== RUN   TestBoil\n--- FAIL: TestBoil (0.00s)\n    kettle_test.go:9: got 90, want 100\nFAIL\nFAIL\tkettle\t0.1s\n",
			"--- FAIL: TestBoil (0.00s)\nkettle_test.go:9: got 90, want 100"},
		"go test -v": {"=== RUN   TestBoil\n    kettle_test.go:9: got 90\n--- FAIL: TestBoil (0.00s)\nFAIL\n", "kettle_test.go:9: got 90\n--- FAIL: TestBoil (0.00s)"},
		"eslint":     {"src/kettle.js\n  1:1  warning  Too long  max-len\n  4:7  error    No lid  no-undef\n\n✖ 2 problems\n", "src/kettle.js\n4:7 error No lid no-undef"},
		"dotnet":     {"  Failed Kettle.Boils [12 ms]\n  Error Message:\n   90 is not 100\n", "Failed Kettle.Boils [12 ms]\nError Message:\n90 is not 100"},
		"gradle":     {"KettleTest > boils FAILED\n    java.lang.AssertionError: 90\n" + numbered("task %d", 40) + "* What went wrong:\nThere were failing tests.\n", "KettleTest > boils FAILED\njava.lang.AssertionError: 90"},
		"go vet":     {"./kettle.go:4:2: undefined: heat\nmake: *** [Makefile:2: vet] Error 1\n", "./kettle.go:4:2: undefined: heat"},
		"gcc":        {"kettle.c:3:1: warning: unused tap\nkettle.c:8:5: error: no lid\n    8 | lid();\n      | ^~~\nmake: *** Error 1\n", "kettle.c:8:5: error: no lid\n8 | lid();"},
		"rustc":      {"error[E0425]: no value `lid`\n --> src/kettle.rs:2:5\n  |\nerror: could not compile `kettle`\n", "error[E0425]: no value `lid`\n--> src/kettle.rs:2:5"},
		"mocha": {"  ✓ reports an error: politely\n  1 failing\n  1) kettle boils:\n     AssertionError: 90 is not 100\n      at boil (kettle.js:3:1)\n",
			"1) kettle boils:\nAssertionError: 90 is not 100"},
		"python":     {"Traceback (most recent call last):\n  File \"kettle.py\", line 2, in boil\n    heat(lid)\nNameError: no lid\n", "NameError: no lid"},
		"docker":     {"#4 0.51 Reading lists\n#4 2.10 E: Unable to locate package kettle\n#4 ERROR: process did not complete: exit code: 100\n", "#4 2.10 E: Unable to locate package kettle"},
		"ruff":       {"F401 [*] `os` imported but unused\n --> kettle.py:1:8\n  |\n\nFound 1 error.\n", "F401 [*] `os` imported but unused\n--> kettle.py:1:8"},
		"pre-commit": {"yaml" + strings.Repeat(".", 60) + "Passed\ntidy" + strings.Repeat(".", 60) + "Failed\n- hook id: tidy\n", "tidy..."},
		"biome":      {"kettle.ts:3:7 lint/noLid ━━━\n\n  × No lid.\n\nFound 1 error.\n", "kettle.ts:3:7 lint/noLid ━━━\n× No lid."},
		"coverage":   {"Jest: \"global\" coverage threshold for lines (80%) not met: 71%\n" + numbered("total %d", 6), "Jest: \"global\" coverage"},
		"shell":      {"sh: 1: kettle: not found\nnpm ERR! code ELIFECYCLE\nnpm ERR! Failed at the boil script.\n", "sh: 1: kettle: not found"},
	} {
		log := step("install", "error: the mirror is slow, trying another\n", 0) + step("make check", numbered("compiling unit %d", 300)+c.output, 1) +
			step("upload", "Error: nothing to upload\n", 0) + "Post job cleanup.\nfatal: not a repository\n"
		digest := cilog.Of(stamped(log))
		if got := digest.Cause(nil); !strings.HasPrefix(got, c.want) || strings.Contains(got, "exit code") || digest.Command() != "make check" {
			t.Errorf("%s: the cause in `%s` is\n%s", tool, digest.Command(), got)
		}
	}
}

func TestWithNoErrorTheCauseIsTheStepsLastWords(t *testing.T) {
	t.Parallel()
	log := "travis_time:start:1\n$ tidy --list\n" + numbered("looking at %d", 9) + "These need tidying:\nkettle.css\ntravis_time:end:1\nThe command \"tidy --list\" exited with 1.\n" +
		"travis_time:start:2\n$ upload\nERROR: no report\nDone. Your build exited with 1.\n"
	digest := cilog.Of(log)
	if got := digest.Cause(nil); !strings.HasSuffix(got, "These need tidying:\nkettle.css") || digest.Command() != "tidy --list" {
		t.Errorf("the cause in `%s` is\n%s", digest.Command(), got)
	}
	if got := cilog.Of(step("false", "", 1)).Cause(nil); got != "Process completed with exit code 1." {
		t.Errorf("a silent step's cause is %q", got)
	}
}

func TestTheStepsOfOtherRunners(t *testing.T) {
	t.Parallel()
	gitlab := "section_start:1:step_script\r\x1b[0KExecuting the script\n$ make deps\nerror: the mirror is slow\n$ make check\nerror: no lid\nsection_end:2:step_script\n" +
		"section_start:2:after_script\n$ upload\nERROR: no report\nsection_end:3:after_script\nERROR: Job failed: exit code 1\n"
	for runner, log := range map[string]string{
		"GitLab":                 gitlab,
		"GitLab with timestamps": strings.ReplaceAll(stamped(gitlab), "Z ", "Z 01O "),
		"Jenkins": "[Pipeline] sh\n+ make deps\nerror: the mirror is slow\n[Pipeline] sh\n[2030-01-02T03:04:05.123Z] + make check\nerror: no lid\n[Pipeline] }\n" +
			"[Pipeline] { (Declarative: Post Actions)\n[Pipeline] sh\n+ upload\nerror: no report\n[Pipeline] End of Pipeline\nERROR: script returned exit code 1\nFinished: FAILURE\n",
		"Azure Pipelines": stamped("##[section]Starting: make deps\nerror: the mirror is slow\n##[section]Starting: make check\nerror: no lid\n##[error]Bash exited with code '1'.\n" +
			"##[section]Starting: Finalize Job\nerror: nothing to end\n"),
		"a transcript": "$ make deps\nerror: the mirror is slow\n$ make check\nerror: no lid\n",
		"Gitea": stamped("⭐ Run Main checkout\n::group::Fetching\n::endgroup::\nerror: no lid\n  ❌  Failure - Main make check\nexitcode '1': failure\n" +
			"⭐ Run Post checkout\nfatal: not a repository\n🏁  Job failed\nJob 'unit' failed\n"),
	} {
		digest := cilog.Of(text.Clean(log))
		if got := digest.Cause(nil); got != "error: no lid" || digest.Command() != "make check" {
			t.Errorf("%s: the cause in `%s` is\n%s", runner, digest.Command(), got)
		}
	}
	const timedOut = "ERROR: Job failed: execution took longer than 1h0m0s"
	if got := cilog.Of("section_start:1:step_script\n$ make check\nwaiting\n" + timedOut + "\n").Cause(nil); !strings.HasPrefix(got, timedOut) {
		t.Errorf("got %q", got)
	}
}

func TestAScriptsOwnGroupIsNoStep(t *testing.T) {
	t.Parallel()
	digest := cilog.Of(step("./ci", "##[group]Run the tests\nnot ok 1 boils\n##[endgroup]\n##[group]Run the report\nwritten\n##[endgroup]\n", 1))
	if !strings.HasPrefix(digest.Cause(nil), "not ok 1 boils") || digest.Command() != "./ci" {
		t.Errorf("the cause in `%s` is\n%s", digest.Command(), digest.Cause(nil))
	}
}

func TestAnnotationsLeadWhereTheyAddToTheLog(t *testing.T) {
	t.Parallel()
	exit := task.Annotation{Message: "Process completed with exit code 1."}
	digest := cilog.Of(step("lint", "##[error]lid is unused\n", 1))
	if got := digest.Cause([]task.Annotation{exit, {Path: "kettle.go", Line: 4, Message: "lid is unused"}}); got != "kettle.go:4: lid is unused" {
		t.Errorf("got %q", got)
	}
	if got := digest.Cause([]task.Annotation{{Message: "lid is unused"}, {Message: "The runner has lost its connection."}}); got != "The runner has lost its connection.\nlid is unused" {
		t.Errorf("got %q", got)
	}
}

func TestAShortLogLosesOnlyTheRunnersNoise(t *testing.T) {
	t.Parallel()
	got := cilog.Of(stamped(step("make test", "\n\tkettle_test.go:9: lukewarm\n", 2) + "Post job cleanup.\n[command]git config\n")).String()
	if want := "$ make test\n\tkettle_test.go:9: lukewarm\nProcess completed with exit code 2."; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAFailureIsFoundAnywhereAndSurvivesAnyCut(t *testing.T) {
	t.Parallel()
	const failure = "--- FAIL: TestBoil\n    kettle_test.go:9: lukewarm\n"
	for _, filler := range []string{"compiling unit %d", "ERROR retrying request %d", "--- PASS: TestFAILover%d", "error: no cup %d"} {
		noise := numbered(filler, 5000)
		for _, log := range []string{failure + noise, noise + failure + noise} {
			digest := cilog.Of(log + "the last line")
			expect.Contains(t, digest.Cause(nil), "TestBoil", "lukewarm")
			expect.Contains(t, digest.Excerpt(600, ""), failure, "lines left out")
			expect.Contains(t, digest.Excerpt(4000, ""), failure, "the last line")
		}
	}
}

func TestOfManyFailuresTheFirstAndLastAreKept(t *testing.T) {
	t.Parallel()
	var parts []string
	for i := range 500 {
		parts = append(parts, "--- FAIL: Test"+string(rune('a'+i/26))+string(rune('a'+i%26))+"\n", numbered("detail %d", 30))
	}
	expect.Contains(t, cilog.Of(strings.Join(parts, "")).String(), parts[0], parts[len(parts)-2])
}

func TestALongLineKeepsItsError(t *testing.T) {
	t.Parallel()
	padding := strings.Repeat("語", 5000)
	expect.Contains(t, cilog.Of(padding+" Error: lukewarm "+padding+"\n"+strings.Repeat("x", 1<<20)).Cause(nil), "Error: lukewarm")
}

func TestALogCoversOneThatAddsNothing(t *testing.T) {
	t.Parallel()
	boil, pour := "--- FAIL: TestBoil (0.%ds)\n    lukewarm\n", "--- FAIL: TestPour\n    spilt\n"
	linux, mac := cilog.Of("on linux\n"+fmt.Sprintf(boil, 1)), cilog.Of("on mac\n"+fmt.Sprintf(boil, 2))
	both := cilog.Of(fmt.Sprintf(boil, 3) + pour)
	if !linux.Covers(mac) || !both.Covers(linux) || linux.Covers(both) || linux.Covers(cilog.Digest{}) {
		t.Error("alike logs are told apart, or others are not")
	}
}

func TestTheOutlineHasEveryStepAndPointsToTheCause(t *testing.T) {
	t.Parallel()
	outline := cilog.NewOutline(stamped("Runner 7\n" + step("install", "done\n", 0) + step("test", "not ok 1 boils\n", 1) + "Post job cleanup.\n"))
	var got []string
	for _, step := range outline.Steps {
		got = append(got, fmt.Sprint(step.Title, " ", step.Failed))
		for _, line := range step.Lines {
			if line.Number == outline.Cause[0] {
				got = append(got, line.Text)
			}
		}
	}
	if want := "Start of the job false|install false|test true|not ok 1 boils|Post job cleanup. false"; strings.Join(got, "|") != want {
		t.Errorf("got %q", got)
	}
}

func FuzzDigest(f *testing.F) {
	f.Add("2026-01-02T03:04:05.6Z ##[group]Run a\na\nb\n##[endgroup]\n--- FAIL: TestA 語\n##[error]exit 1\n", uint16(900), uint16(700))
	f.Add("travis_time:start\n$ a\nweb | [info] #1 x.go:1 error\ntravis_time:end\nThe command \"a\nb\" exited with 1.\n", uint16(3), uint16(0))
	f.Fuzz(func(t *testing.T, piece string, times, limit uint16) {
		log := text.Clean(strings.Repeat(piece, min(int(times), (200<<10)/(len(piece)+1))))
		var reader cilog.Reader
		_, _ = io.WriteString(&reader, log)
		digest := reader.Digest()
		cause, excerpt := digest.Cause([]task.Annotation{{Message: piece}}), digest.Excerpt(int(limit), "> ")
		if len(cause) > 800 || strings.Count(cause, "\n") > 4 || len(excerpt) > int(limit) || !utf8.ValidString(cause+excerpt) {
			t.Errorf("the cause is %q, and the excerpt has %d bytes", cause, len(excerpt))
		}
		cilog.NewOutline(log)
	})
}

// BenchmarkLargeLog masks and digests a log as its download does. The memory in use must not grow with the log.
func BenchmarkLargeLog(b *testing.B) {
	var chunk strings.Builder
	for i := range 2500 {
		name := string(rune('a'+i%26)) + string(rune('a'+i/26%26))
		fmt.Fprintf(&chunk, "=== RUN   TestOrder%[1]s\n    order_test.go:%[2]d: sent request %[2]d to the %[1]s service, and got 200 in 3ms\n"+
			"\x1b[31mERROR\x1b[0m retrying %[1]s: connection refused\n--- PASS: TestOrder%[1]s (0.01s)\n", name, i)
	}
	piece := []byte(stamped(chunk.String()))
	for _, megabytes := range []int{5, 50} {
		b.Run(fmt.Sprint(megabytes, "MB"), func(b *testing.B) {
			b.SetBytes(int64(megabytes) * 1e6)
			var stats runtime.MemStats
			for b.Loop() {
				var reader cilog.Reader
				masked := text.NewMasker().Writer(&reader)
				for written := 0; written < megabytes*1e6; written += len(piece) {
					_, _ = masked.Write(piece)
				}
				_, _ = io.WriteString(masked, "--- FAIL: TestBoil\n")
				runtime.GC()
				runtime.ReadMemStats(&stats)
				if !strings.Contains(reader.Digest().Cause(nil), "TestBoil") {
					b.Fatal("the cause was not found")
				}
			}
			b.ReportMetric(float64(stats.HeapAlloc)/(1<<20), "MiB-live")
		})
	}
}
