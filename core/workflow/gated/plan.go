package gated

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"pablo/core/agent"
	"pablo/core/english"
	"pablo/core/lists"
	"pablo/core/task"
	"pablo/core/workflow"
	"pablo/core/workflow/plan"
	"pablo/core/workflow/scope"
)

func planWorkflow() Workflow {
	return Workflow{
		Name: task.PlanWorkflow, About: "write a plan into specs/ that passes `plan lint`",
		Agents: []task.Agent{task.Scout, task.Planner},
		steps:  []step{(*flow).setUp, (*flow).scout, (*flow).plan, (*flow).land},
	}
}

func (f *flow) plan(ctx context.Context) error {
	result, err := f.runAgentAndHold(ctx, assignment{
		name: "plan", agent: task.Planner, material: f.plannerMaterial, checks: []check{f.planPasses},
		message: func(p *proposal) string { return commitMessage("Add the plan "+p.Spec, p.Summary) },
	})
	f.spec = result.Spec
	if f.spec != "" && f.find("plan").Verdict == task.PhasePassed {
		f.notef("The plan is %s.", f.spec)
	}
	return err
}

func (f *flow) plannerMaterial() ([]agent.Section, error) {
	bounds := lists.Map(f.settings.Bounds, plan.Bound.String)
	builder := f.profiles[task.Builder]
	return []agent.Section{
		{Heading: "What the scout found", Quotes: []agent.Quote{
			{Label: "Report", Text: f.scouted.Summary}, {Label: "Files", Text: strings.Join(f.scouted.Files, "\n")},
		}},
		{Heading: "What the steps are held to", Quotes: []agent.Quote{
			{Label: "The gates, which must pass after each", Text: strings.Join(f.Gates, "\n")},
			{Label: "The only files that the builder may change", Text: strings.Join(builder.Writes, "  ")},
			{Label: "The bounds on model and effort, by file", Text: strings.Join(bounds, "\n")},
			{Label: "The builder's own model and effort", Text: builder.Model + " " + builder.Effort},
		}},
	}, nil
}

func (f *flow) planPasses(ctx context.Context, p *proposal) error {
	if err := f.checkDeclaredFiles(ctx, p, []string{p.Spec}); err != nil {
		return err
	}
	_, mistakes, err := f.lint(ctx, p.files, p.Spec)
	if mistakes != nil {
		return newObjection("The plan does not pass `plan lint`", "Correct the file, and answer again.", p.Spec+": "+mistakes.Error())
	}
	return err
}

func (f *flow) readPlan(ctx context.Context, files workflow.Tree, path string) (string, error) {
	file, err := f.trees.ReadBlob(ctx, f.work.Path, files, path, plan.MaxFileSize)
	return plan.Decode(file), err
}

// lint reads a plan and checks it against the files in its tree. Each step comes back with its worker.
func (f *flow) lint(ctx context.Context, files workflow.Tree, path string) (steps []plan.Step, mistakes, err error) {
	document, err := f.readPlan(ctx, files, path)
	if err != nil {
		return nil, nil, err
	}
	exists, err := f.existing(ctx, files)
	if err != nil {
		return nil, nil, err
	}
	parsed, mistakes := plan.Parse(document)
	if mistakes != nil {
		return nil, mistakes, nil
	}
	rules := f.settings.PlanRules(exists, f.profiles[task.Builder])
	rules.Folder = func(path string) bool {
		return slices.ContainsFunc(f.listed.paths, func(file string) bool { return strings.HasPrefix(file, path+"/") })
	}
	for _, step := range parsed.Steps {
		worker := step.Worker(rules)
		step.Model, step.Effort = worker.Model, worker.Effort
		steps = append(steps, step)
	}
	return steps, parsed.Lint(rules), nil
}

func (f *flow) existing(ctx context.Context, files workflow.Tree) (func(path string) bool, error) {
	paths, err := f.list(ctx, files)
	return func(path string) bool { _, found := slices.BinarySearch(paths, path); return found }, err
}

// list gives the paths in a tree. It caches the last tree, which is often asked for twice.
func (f *flow) list(ctx context.Context, files workflow.Tree) (_ []string, err error) {
	if f.listed.tree != files {
		f.listed.paths, err = f.trees.TreeFiles(ctx, f.work.Path, files)
		if err != nil {
			return nil, err
		}
		f.listed.tree = files
	}
	return f.listed.paths, nil
}

// buildPlan is what is to be built.
type buildPlan struct {
	Spec  string      `json:"spec,omitempty"`
	Steps []plan.Step `json:"steps,omitempty"`
}

// lintPlan finds the plan, if there is one, and refuses a bad one before any agent is paid to follow it.
func (f *flow) lintPlan(ctx context.Context) error {
	found, err := codePhase(ctx, f, "lint", func(*task.Phase) (found buildPlan, summary string, err error) {
		found.Spec = f.spec
		if found.Spec == "" {
			found.Spec, err = f.findPlan(ctx, true)
			if err != nil || found.Spec == "" {
				return found, "there is no plan, so the request is one step", err
			}
		}
		steps, mistakes, err := f.lint(ctx, f.files, found.Spec)
		if mistakes != nil {
			err = fmt.Errorf("%s does not pass `plan lint`: %w", found.Spec, mistakes)
		}
		found.Steps = steps
		return found, fmt.Sprintf("%s passes, with %s", found.Spec, english.Count(len(steps), "step")), err
	})
	f.spec, f.steps, f.agreed = found.Spec, found.Steps, workflow.Tree(f.find("lint").Tree)
	return err
}

// findPlan takes the plan that the request names. Failing that, it takes the branch's own, unless
// the request is another than the one that was planned, or toBuild is set and it has been built.
func (f *flow) findPlan(ctx context.Context, toBuild bool) (string, error) {
	request := f.asked.Request
	if named, err := f.firstPlan(ctx, strings.Fields(request)); err != nil || named != "" {
		return named, err
	}
	if path, _ := scope.CleanPath(request); strings.HasPrefix(path, "specs/") && strings.HasSuffix(path, ".md") && !strings.Contains(path, " ") {
		return "", fmt.Errorf("there is no plan %s on %s; commit it first", path, f.Task.Branch)
	}
	runs, err := f.host.Runs()
	if err != nil {
		return "", err
	}
	candidates, built := plansOnRecord(runs, request, toBuild)
	if request == "" || !toBuild {
		touched, err := f.touched(ctx)
		if err != nil {
			return "", err
		}
		candidates = append(candidates, slices.DeleteFunc(touched, func(path string) bool { return !strings.HasPrefix(path, "specs/") })...)
	}
	return f.firstPlan(ctx, slices.DeleteFunc(candidates, func(path string) bool { return toBuild && slices.Contains(built, path) }))
}

// plansOnRecord lists the plans that green runs wrote, newest first, and those that were built since they were last written.
func plansOnRecord(runs []task.Run, request string, toBuild bool) (written, built []string) {
	for _, run := range runs {
		for _, p := range run.Phases {
			var result buildPlan
			if run.Status != task.RunDone || p.Roster != "" || json.Unmarshal([]byte(p.Result), &result) != nil || result.Spec == "" {
				continue
			}
			if len(result.Steps) > 0 {
				built = append(built, result.Spec)
			} else if p.Agent == task.Planner && (!toBuild || request == "" || request == run.Flow.Request) {
				written = slices.Insert(written, 0, result.Spec)
				built = slices.DeleteFunc(built, func(path string) bool { return path == result.Spec })
			}
		}
	}
	return written, built
}

func (f *flow) firstPlan(ctx context.Context, words []string) (string, error) {
	for _, word := range words {
		path := pathIn(word)
		if !strings.HasSuffix(path, ".md") {
			continue
		}
		exists, err := f.existing(ctx, f.files)
		if err != nil {
			return "", err
		}
		if !exists(path) {
			continue
		}
		document, err := f.readPlan(ctx, f.files, path)
		if err != nil || plan.Is(document) || f.asked.Request == word && strings.HasPrefix(path, "specs/") {
			return path, err
		}
	}
	return "", nil
}

// touched lists the files that the branch and the work so far have added or changed.
func (f *flow) touched(ctx context.Context) ([]string, error) {
	base, err := f.host.Base(ctx)
	if err != nil {
		return nil, err
	}
	return f.trees.Touched(ctx, f.work.Path, base, f.work.Head)
}

// withPlan adds the plan to a session's material, if there is one. It is the plan as it was linted,
// so that a builder cannot change what it is reviewed against.
func (f *flow) withPlan(ctx context.Context, sections ...agent.Section) (_ []agent.Section, err error) {
	if f.spec == "" {
		return sections, nil
	}
	if f.planText == "" {
		f.planText, err = f.readPlan(ctx, cmp.Or(f.agreed, f.files), f.spec)
	}
	return append(sections, agent.Section{Heading: "The plan", Quotes: []agent.Quote{{Label: "File", Text: f.spec}, {Label: "Text", Text: f.planText}}}), err
}
