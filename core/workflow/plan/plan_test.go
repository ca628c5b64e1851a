package plan_test

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"pablo/core/workflow/plan"
	"pablo/core/workflow/scope"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line can still choose another
	os.Exit(m.Run())
}

func document(steps string) string { return "+++\n" + steps + "\n+++\n# Why\n" }

const sample = `[[step]]
title = "Move it"
create = "./new//a.go"
delete = ["a.go"]
model = "large"
effort = "high"
reason = "It is subtle"`

func expect(t *testing.T, err error, want string) {
	t.Helper()
	if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

func TestAPlanIsReadFromAnyEditor(t *testing.T) {
	t.Parallel()
	want := plan.Plan{Steps: []plan.Step{{
		Title: "Move it", Create: []string{"new/a.go"}, Delete: []string{"a.go"}, Model: "large", Effort: "high", Reason: "It is subtle",
	}}}
	for _, written := range []string{document(sample), "\ufeff\r\n" + strings.ReplaceAll(document(sample), "\n", " \r\n")} {
		got, err := plan.Parse(written)
		if diff := cmp.Diff(want, got); err != nil || diff != "" || !plan.Is(written) {
			t.Errorf("%v\n%s", err, diff)
		}
	}
}

func TestAMalformedPlanIsRefusedWithItsPlace(t *testing.T) {
	t.Parallel()
	const step = "[[step]]\ntitle = 'A'\n"
	for written, want := range map[string]string{
		" \n":                                                  "is empty",
		"# Why":                                                "no front matter",
		"+++\n" + sample:                                       "never ends",
		document("[step]\ntitle = 'A'"):                        "no steps",
		document(step + "create = [a.go]"):                     "line 4 is not valid TOML",
		document(step + "creates = ['a']"):                     `step 1 (A): "creates" is not one of`,
		document(step + "create = [1]"):                        "create must be a list of paths",
		document("[[step]]\ntitle = 1"):                        "step 1: title must be text",
		document("[[step]]\ncreate = 'a'"):                     "has no title",
		document(step):                                         "names no file",
		document(step + "modify = '../a'"):                     "not a file in the repository",
		document(step + "modify = '.git/x'"):                   "not a file in the repository",
		document(step + "create = 'a'\nmodify = './a'"):        "names a twice",
		document(strings.Repeat(sample+"\n", plan.MaxSteps+1)): "may have 50",
		document(sample) + strings.Repeat("x", plan.MaxSize):   "may have 256 KiB",
	} {
		_, err := plan.Parse(written)
		expect(t, err, want)
	}
}

func TestBoundsHoldAStepThatGivesNoReason(t *testing.T) {
	t.Parallel()
	bounds := []plan.Bound{{Files: []string{"auth/**"}, Models: []string{"big/*", "large"}, Least: "medium", Most: "high"}}
	for _, c := range []struct {
		step    plan.Step
		builder plan.Worker
		want    string
	}{
		{step: plan.Step{}},
		{step: plan.Step{Model: "big/two", Effort: "high"}, builder: plan.Worker{Model: "small"}},
		{step: plan.Step{Model: "small", Reason: "It is a comment"}},
		{step: plan.Step{Model: "small"}, want: "auth/a.go is bound to big/* or large, not small"},
		{builder: plan.Worker{Model: "small"}, want: "not small"},
		{step: plan.Step{Effort: "low"}, want: "from medium to high, not low"},
		{step: plan.Step{Effort: "max"}, want: "not max"},
		{step: plan.Step{Effort: "frantic"}, want: "not frantic"},
	} {
		c.step.Modify = []string{"b.go", "auth/a.go"}
		expect(t, plan.Plan{Steps: []plan.Step{c.step}}.Lint(plan.Rules{Exists: func(string) bool { return true }, Bounds: bounds, Builder: c.builder}), c.want)
	}
	if got := (plan.Step{Modify: []string{"auth/a.go"}}).Worker(plan.Rules{Bounds: bounds}); got != (plan.Worker{Model: "large", Effort: "medium"}) {
		t.Errorf("with no model chosen anywhere, the step gets %v", got)
	}
}

func TestEachDifferenceFromAStepIsListed(t *testing.T) {
	t.Parallel()
	step := plan.Step{Create: []string{"new", "moved"}, Modify: []string{"idle", "lost", "name"}, Delete: []string{"stays", "mover"}}
	var got []string
	for _, difference := range step.Reconcile([]scope.Change{
		{Kind: scope.Created, Path: "new"}, {Kind: scope.Renamed, From: "mover", Path: "moved"}, {Kind: scope.Modified, Path: "extra"},
		{Kind: scope.Deleted, Path: "lost"}, {Kind: scope.Modified, Path: "stays"}, {Kind: scope.Renamed, From: "name", Path: "alias"},
	}, map[string]string{"name": "clearer", "idle": "no need"}) {
		got = append(got, difference.String())
	}
	want := []string{
		"extra was modified but not planned", "lost was deleted, which was not planned", "stays was to be deleted, but is still there",
		"alias was renamed from name, which was not planned: clearer", "idle was planned but not touched: no need",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestLintPassesExactlyThePlansThatCanBeCarriedOut(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		names := rapid.SampledFrom([]string{"a", "b c", `d/é"`})
		before := rapid.MapOf(names, rapid.Just(true)).Draw(t, "tree")
		files, possible, steps := maps.Clone(before), true, ""
		for n := range rapid.IntRange(1, 4).Draw(t, "steps") {
			verb, file := rapid.SampledFrom([]string{"create", "modify", "delete"}).Draw(t, "verb"), names.Draw(t, "file")
			steps += fmt.Sprintf("[[step]]\ntitle = 'Step %d'\n%s = [%q]\n", n, verb, file)
			possible = possible && files[file] == (verb != "create")
			files[file] = verb != "delete"
		}
		parsed, err := plan.Parse(document(steps))
		if err != nil {
			t.Fatal(err)
		}
		rules := plan.Rules{Exists: func(path string) bool { return before[path] }}
		if err := parsed.Lint(rules); (err == nil) != possible {
			t.Fatalf("possible is %t, and lint says %v", possible, err)
		}
		if err := (plan.Plan{Steps: []plan.Step{parsed.Whole("All")}}).Lint(rules); possible && err != nil {
			t.Fatalf("as one step: %v", err)
		}
	})
}

func FuzzParse(f *testing.F) {
	f.Add(document(sample))
	f.Add("\ufeff+++\r\nstep = [{ title = 'A', modify = ['a', 'b'] }]\r\n+++")
	f.Fuzz(func(t *testing.T, written string) {
		parsed, _ := plan.Parse(written)
		for _, step := range parsed.Steps {
			if files := step.Files(); step.Title == "" || len(files) == 0 || slices.ContainsFunc(files, func(path string) bool { return !filepath.IsLocal(path) }) {
				t.Fatalf("accepted %+v", step)
			}
		}
	})
}

func TestAStepNamesFilesAndNotFolders(t *testing.T) {
	t.Parallel()
	isSource := func(path string) bool { return path == "src" }
	err := plan.Plan{Steps: []plan.Step{{Title: "Tidy", Delete: []string{"src"}}}}.Lint(plan.Rules{Exists: isSource, Folder: isSource})
	if err == nil || err.Error() != "step 1 (Tidy): deletes src, which is a folder; name its files" {
		t.Errorf("got %v", err)
	}
}

func TestAPlanSavedAsUTF16IsRead(t *testing.T) {
	t.Parallel()
	const document = "+++\r\n[[step]]\r\ntitle = 'Café'\rcreate = 'a.go'\r\n+++\r\n"
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		encoder := unicode.UTF16(order, unicode.UseBOM).NewEncoder()
		file, _ := encoder.String(document)
		if p, err := plan.Parse(plan.Decode(file)); err != nil || p.Steps[0].Title != "Café" || !plan.Is(plan.Decode(file)) {
			t.Errorf("got %+v, %v", p, err)
		}
		file, _ = encoder.String(document + strings.Repeat("a", 2*plan.MaxSize))
		if _, err := plan.Parse(plan.Decode(file[:plan.MaxFileSize])); err == nil {
			t.Error("a plan that is too long was cut short in silence")
		}
	}
}
