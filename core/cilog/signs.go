package cilog

import (
	"strings"
	"sync"

	"pablo/core/text"
)

// The weights say how surely a line states why a job has failed.
const (
	// verdict is a test runner's or a compiler's.
	verdict = 100
	// fault is a program's error message, which a passing test may also provoke.
	fault = 70
	// trouble is how errors are often worded.
	trouble = 45
	// suspicion is a word that healthy output has too.
	suspicion = 22
)

// kind is what a line is good for.
type kind uint8

const (
	plain kind = iota
	// success is about something that went well.
	success
	// frame is part of a stack trace.
	frame
	// aftermath follows any failure, and so says only that the cause is above it.
	aftermath
	// filler has no words, or only a tool's advice and progress.
	filler
)

// sign is a wording by which tools report failure. A leading "^" ties it to the start of the message.
type sign struct {
	words  string
	weight float32
}

func signs(weight float32, all ...string) (list []sign) {
	for _, words := range all {
		list = append(list, sign{words, weight})
	}
	return list
}

func allSigns() [][]sign {
	return [][]sign{
		// Test runners, naming a test that has failed.
		signs(verdict, "^--- FAIL", "^FAIL: ", "^FAIL ", "^FAILED ", "^not ok ", "^● ", "^✕ ", "^✗ ", "^✖ ", "^× ", "^✘ ", "^(fail) ", "^Failure:",
			"^Failed tests:", "^#   Failed test", "^Failing tests:", "^[FAIL", "^[  FAILED  ]", "^[  ERROR   ]", "[FAIL]", "*** FAILED", "<<< FAILURE", "<<< ERROR",
			"... FAIL", "^Failure/Error:", "^• Failure", "^• [FAILED]", "^-- Failure", "^── Failure", "^── Error", "***Failed", " failed on line "),
		// Compilers and linters.
		signs(verdict, ": error:", ": error C", ": error TS", ": error MSB", ": error LNK", ": error NU", ": fatal error", "- error TS", "^error[", "^error TS", "^e: ", "^CMake Error", "undefined reference to", "^Undefined symbols", "^Error found",
			"^ERROR in ", "^❌", "^! LaTeX Error", "^! Undefined control", "^Error Trace:"),
		// Crashes and assertions.
		signs(verdict-10, "^panic: ", "panicked at", "^fatal error:", "Fatal error:", "Fatal Python error", "DATA RACE", "Segmentation fault", "Sanitizer: ",
			"AssertionError", "AssertionFailed", "Assertion failed", "ssertion `", "^Failed asserting", "^E  ", "^** (", "^Exception in thread", "^Failures:", "^failures:",
			"^* What went wrong"),
		signs(fault, "^error:", "^Error:", "^ERROR:", "^fatal:", "^FATAL", "^fail:", "^[error]", "^[ERROR]", "^E: ", "^Error in ", "^Caused by:", "FAILURE:", "^FAILED:",
			"command not found", ": not found", "not installed", "error while loading", "No space left", "out of memory", "OutOfMemory", "^Killed", "core dumped",
			"^No output has been received", "exceeded the maximum", "ould not resolve", "ERESOLVE", "ould reformat", "^Diff in ", "^Aborted",
			"Cannot find module", "No module named", "flag provided but not defined", "nknown flag", "nknown option", "nrecognized option", "nrecognized argument", "ERR_PNPM_", "^npm error code E",
			"coverage threshold", "^│ critical", "^│ high", "^│ moderate"),
		signs(trouble, "Error:", "error:", "Exception:", "ERROR", "FATAL", "FAIL", "ERR!", ": error ", "^error ", "^Error ", "^npm error", "^Traceback (most", "^Failed ", "Failure", "^diff --git ", "^[warn] ",
			"No such file", "ermission denied", " denied ", "Could not ", "Could NOT ", "Couldn't ", "Cannot ", "Can't ", "Unable to ", "ailed to ", "timed out", "Timeout", "undefined:",
			"^Expected", "not found", "Not Found", "(HTTP 4", "(HTTP 5", " failed", "vulnerabilit", "Violation", "exceeded"),
		signs(suspicion, "error", "Error", "fail", "Fail", "fatal", "xception", "xpected", "ssert", " want ", "refused", "cannot ", "could not ", "unable to ", "nvalid", "issing ", "mismatch", "illed"),
	}
}

// signIndex finds the signs of a line in one pass, by their first two bytes.
type signIndex struct {
	signs  []sign
	bucket [1 << 12]uint8
	// buckets are numbered from one, and hold positions in signs.
	buckets [][]int
}

func hashOfTwo(s string) uint { return (uint(s[0])<<5 ^ uint(s[1])) % (1 << 12) }

var indexedSigns = sync.OnceValue(func() *signIndex {
	x := &signIndex{buckets: [][]int{nil}}
	for _, list := range allSigns() {
		for _, s := range list {
			bucket := &x.bucket[hashOfTwo(strings.TrimPrefix(s.words, "^"))]
			if *bucket == 0 {
				*bucket, x.buckets = uint8(len(x.buckets)), append(x.buckets, nil)
			}
			x.signs, x.buckets[*bucket] = append(x.signs, s), append(x.buckets[*bucket], len(x.signs))
		}
	}
	return x
})

// strongest is the weightiest sign in a message, and its offset. Without one its weight is zero.
func (x *signIndex) strongest(message string) (best sign, at int) {
	for i := 0; i+1 < len(message); i++ {
		for _, n := range x.buckets[x.bucket[hashOfTwo(message[i:])]] {
			s := x.signs[n]
			words, anchored := strings.CutPrefix(s.words, "^")
			if s.weight > best.weight && (i == 0 || !anchored) && strings.HasPrefix(message[i:], words) && (s.weight > trouble || !inName(message, i, len(words))) {
				best, at = s, i
			}
		}
	}
	return best, at
}

// inName reports whether a word is part of a path, a flag or a package's name, as in "-Werror" and "http-errors@1.0".
func inName(message string, at, length int) bool {
	if strings.ContainsAny(message[at:at+length], " :") {
		return false
	}
	start := strings.LastIndexByte(message[max(0, at-80):at], ' ') + max(0, at-80) + 1
	word, _, _ := strings.Cut(message[min(start, at):min(len(message), at+80)], " ")
	return strings.ContainsAny(strings.TrimRight(word, ".:,"), "/_-@=.")
}

// rating is what one line says by itself.
type rating struct {
	sign
	kind kind
	// at is the offset of the words that have decided it.
	at int
}

func rate(line string) rating {
	said := message(line)
	switch {
	case strings.HasSuffix(said, "...Failed"): // pre-commit
		return rating{sign: sign{"...Failed", verdict}}
	case !hasWords(said) || isAdvice(said):
		return rating{kind: filler}
	case Passing(said):
		return rating{kind: success}
	case isFrame(said):
		return rating{kind: frame}
	}
	found, at := indexedSigns().strongest(said)
	if formed := signByForm(said); formed.weight > found.weight {
		found, at = formed, 0
	}
	if lintEntry(line) {
		found, at = sign{underFile, verdict - 10}, 0
	}
	switch {
	case isAftermath(said, found):
		return rating{kind: aftermath}
	case found.weight == 0:
	case text.HasAny(said, " 0 fail", " 0 error", "Failures: 0", "Failed: 0", "no errors", "No errors", " 0 vulnerab", "XFAIL") || startsWithAny(said, "0 ", "checking ", "-- Performing", "-- Looking"):
		return rating{kind: success}
	case found.words == atPlace && text.HasAny(said, "warning", "note:"): // a warning fails only a strict build
		found.weight = trouble - 10
	case found.weight < fault && text.HasAny(said, "warning", "WARN", "Warning", "note:", "DEBUG", "INFO"):
		found.weight = min(found.weight, suspicion)
	}
	return rating{sign: found, at: at + len(line) - len(said)}
}

// atPlace is the sign of a line that begins with a file and a line, as a linter's do.
const atPlace = "file:line"

// underFile is the sign of an error that a linter lists under the name of its file.
const underFile = "line:column error"

// signByForm knows the reports that have a form rather than a wording.
func signByForm(said string) sign {
	first, rest, _ := strings.Cut(said, " ")
	switch name := strings.TrimSuffix(first, ":"); {
	case numbered(said):
		return sign{"1)", verdict}
	case strings.HasPrefix(said, "___") && strings.HasSuffix(said, "___"), strings.HasPrefix(said, "---- ") && strings.HasSuffix(said, " stdout ----"):
		return sign{"___ test ___", verdict}
	case strings.HasSuffix(said, " FAILED"), first == "Failed" && strings.HasSuffix(said, "s]"):
		return sign{"test FAILED", verdict}
	case name != first && len(name) > len("Error") && (strings.HasSuffix(name, "Error") || strings.HasSuffix(name, "Exception")):
		return sign{"SomeError:", fault + 10}
	case rest != "" && ruleCode(first):
		return sign{"E501", fault}
	case rest != "" && place(first) > 0:
		return sign{atPlace, trouble + 10}
	}
	return sign{}
}

// Passing reports whether a line of a test runner's output is about a test that has passed.
func Passing(line string) bool {
	line = strings.TrimSpace(line)
	return startsWithAny(line, "=== RUN", "=== PAUSE", "=== CONT", "=== NAME", "--- PASS", "--- SKIP", "PASS", "SKIP", "ok ", "ok\t", "? ", "✓", "✔", "√", "[ RUN  ", "[       OK ]", "(pass)") ||
		text.HasAny(line, " PASSED", "... ok", " SKIPPED", "' passed (")
}

func isFrame(said string) bool {
	switch {
	case startsWithAny(said, "at ", "from "):
		return strings.HasSuffix(said, ")") || place(said) > 0
	case strings.HasPrefix(said, `File "`):
		return strings.Contains(said, ", in ")
	}
	return strings.Contains(said, ":in `") && strings.HasSuffix(said, "'") || strings.Contains(said, " +0x")
}

// isAdvice is for what tools print whatever has happened.
func isAdvice(said string) bool {
	return startsWithAny(said, "go: downloading ", "Download action repository ", "remote: Counting objects", "remote: Compressing objects", "Receiving objects:",
		"Resolving deltas:", "Updating files:", "Downloading ", "Downloaded ", "Compiling ", "Requirement already satisfied", "npm WARN ", "npm warn ", "info Visit ",
		"* Try:", "> Run with --", "Run with --", "> Get more help", "* Get more help", "[… ", "note: run with `RUST_BACKTRACE", "For more information about this error", "(See full trace",
		"[ERROR] To see the full", "[ERROR] Re-run Maven", "[ERROR] For more information", "[ERROR] [Help", "[ERROR] -> [Help", "[ERROR] After correcting")
}

func isAftermath(said string, found sign) bool {
	if rest, is := strings.CutPrefix(said, "npm ERR!"); is {
		// npm's own errors have a code other than ELIFECYCLE, and all else that it says here is about a script of the project's.
		return !text.HasAny(rest, "404", "notarget", "ERESOLVE", "ould not", "in sync", "Missing", "Invalid", "ENOENT", "EACCES", "EINTEGRITY", "network")
	}
	if startsWithAny(said, "make: ***", "make[") {
		return !strings.Contains(said, "No rule")
	}
	if tally, is := strings.CutPrefix(strings.TrimPrefix(said, "[ERROR] "), "Found "); is && strings.Contains(tally, " error") && isDigit(tally[0]) {
		return tally[0] != '0'
	}
	if said == "FAIL" || strings.HasPrefix(said, "✖ ") && strings.Contains(said, " problem") || startsWithAny(said, "FAIL\t", "exit status ", "BUILD FAIL", "** BUILD FAILED", "** TEST FAILED", "FAILURE: Build ", "FAILED (", "ELIFECYCLE", "rake aborted",
		"error: could not compile", "error: aborting due", "error: test failed", "error: test run failed", "test result: FAILED", "ninja: build stopped", "collect2: ", "The operation was canceled",
		"Finished: FAILURE", "× Some errors were emitted", "Job '") {
		return true
	}
	return found.weight < verdict && text.HasAny(said, "exit code", "exit status", "exited with", "Exit code", "ommand failed", "non-zero exit")
}
