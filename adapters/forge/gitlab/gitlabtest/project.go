package gitlabtest

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"pablo/adapters/machine/proc"
	"pablo/core/task"
)

const trunk task.Branch = "main"

// Project is one on the fake, with its settings.
type Project struct {
	Path string
	// Formerly are paths that REST redirects.
	Formerly []string
	// Dir is the bare repository.
	Dir                       string
	MergeMethod, SquashOption string
	Trains, RemovesSource     bool
	PipelineMustSucceed       bool
	ThreadsMustBeResolved     bool
	Approvals                 int
	// Licensed has the project keep a list of those who request changes.
	Licensed bool
	// Guest keeps the user from merging, from approving and from reading pipelines.
	Guest     bool
	Protected []task.Branch
	Labels    []string
	// Wiki has the pages by their slugs.
	Wiki          map[string]string
	MergeRequests []*MergeRequest
	Issues        []*Issue

	s         *Server
	id        int64
	pipelines []*Pipeline
}

// AddProject adds one, backed by the bare repository in a folder. With none named, it makes one with a commit on main.
func (s *Server) AddProject(path, bare string) *Project {
	p := &Project{Path: path, Dir: bare, MergeMethod: "merge", SquashOption: "default_off", s: s, id: s.newID()}
	s.projects = append(s.projects, p)
	if bare == "" {
		p.Dir = filepath.Join(s.dir, fmt.Sprintf("%d.git", p.id))
		s.must(os.MkdirAll(p.Dir, 0o700))
		p.git("", "init", "--bare", "--initial-branch="+string(trunk), "--template=")
		p.setRef("heads/"+string(trunk), p.git("", "commit-tree", p.git("", "mktree"), "-m", "Begin"))
	}
	return p
}

// Fork adds a copy.
func (p *Project) Fork(path string) *Project {
	fork := p.s.AddProject(path, "")
	fork.git("", "fetch", p.Dir, "+refs/heads/*:refs/heads/*")
	return fork
}

// Project finds one by its present path, or returns nil.
func (s *Server) Project(path string) *Project {
	return find(s.projects, func(p *Project) bool { return strings.EqualFold(p.Path, path) })
}

// Repo is the project as pablo names it.
func (p *Project) Repo() task.Repo { return task.RepoAt(p.s.Host, p.Path) }

func (p *Project) url(page string, id any) string {
	return fmt.Sprintf("https://%s/%s/-/%s/%v", p.s.Host, p.Path, page, id)
}

// Push adds a commit to a branch, which starts from main if it is new. Files are pairs of name and content, and replace all others.
func (p *Project) Push(branch task.Branch, files ...string) task.SHA {
	parent := p.Tip(branch)
	if parent == "" {
		parent = p.Tip(trunk)
	}
	tree, entries := string(parent)+"^{tree}", ""
	for file := range slices.Chunk(files, 2) {
		entries += fmt.Sprintf("100644 blob %s\t%s\n", p.git(file[1], "hash-object", "-w", "--stdin"), file[0])
	}
	if entries != "" {
		tree = p.git(entries, "mktree")
	}
	p.setRef("heads/"+string(branch), p.git("", "commit-tree", tree, "-p", string(parent), "-m", fmt.Sprintf("Change %d", p.s.newID())))
	for _, other := range p.s.projects {
		other.followPushes()
	}
	return p.Tip(branch)
}

// Tip is a branch's commit, or empty. No test packs the refs.
func (p *Project) Tip(branch task.Branch) task.SHA {
	sha, _ := os.ReadFile(filepath.Join(p.Dir, "refs", "heads", string(branch)))
	return task.SHA(strings.TrimSpace(string(sha)))
}

func (p *Project) setRef(name, sha string) {
	file := filepath.Join(p.Dir, "refs", name)
	p.s.must(os.MkdirAll(filepath.Dir(file), 0o700))
	p.s.must(os.WriteFile(file, []byte(sha+"\n"), 0o600))
}

func (p *Project) tryGit(stdin string, args ...string) (string, error) {
	out, err := proc.Command{
		Name: "git", Args: append([]string{"-c", "user.name=Colleague", "-c", "user.email=colleague@example.com"}, args...), Stdin: strings.NewReader(stdin),
		Dir: p.Dir, Unset: []string{"GIT_*"}, Env: []string{"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1"}, Timeout: time.Minute,
	}.Output(context.Background())
	return string(out), err
}

func (p *Project) git(stdin string, args ...string) string {
	out, err := p.tryGit(stdin, args...)
	p.s.must(err)
	return strings.TrimSpace(out)
}

func (p *Project) followPushes() {
	for _, m := range p.MergeRequests {
		if tip := m.source.Tip(m.Branch); m.State == "opened" && tip != "" && tip != m.head() {
			m.addVersion(tip)
			m.Updated = m.Note(m.Author, "added 1 commit\n\n<ul><li>"+tip.Short()+"</li></ul>").At
		}
	}
}

// Pipeline is one run of CI.
type Pipeline struct {
	Jobs []*Job
	// Status, if set, is instead of what the jobs add up to.
	Status string

	project *Project
	id      int64
	// ref is empty for a child pipeline.
	ref     task.Branch
	sha     task.SHA
	updated time.Time
	// source is the head that a pipeline for merged results has merged.
	source task.SHA
}

// Job is a job, a trigger if it has a Downstream, or a status from outside if it has a Target.
type Job struct {
	Name, Status, Log, Failure, Target string
	AllowFailure                       bool
	Downstream                         *Pipeline

	id int64
}

// Run starts a pipeline on the tip of a branch, or with no branch, one for a trigger.
func (p *Project) Run(branch task.Branch, jobs ...*Job) *Pipeline {
	run := &Pipeline{Jobs: jobs, project: p, id: p.s.newID(), ref: branch, sha: p.Tip(branch), updated: p.s.tick()}
	for _, job := range jobs {
		job.id = p.s.newID()
	}
	p.pipelines = append(p.pipelines, run)
	return run
}

func (p *Project) lastPipeline(branch task.Branch, sha task.SHA) *Pipeline {
	return find(newestFirst(p.pipelines), func(run *Pipeline) bool { return run.ref == branch && run.sha == sha })
}

func (run *Pipeline) status() string {
	for _, status := range []string{run.Status, "RUNNING", "PENDING", "MANUAL", "FAILED", "CANCELED", "CREATED"} {
		counts := func(job *Job) bool {
			return job.Status == status && (!job.AllowFailure || status == "RUNNING" || status == "PENDING")
		}
		if status != "" && (status == run.Status || slices.ContainsFunc(run.Jobs, counts)) {
			return status
		}
	}
	return "SUCCESS"
}

func (run *Pipeline) retry() {
	for _, job := range run.Jobs {
		if (job.Status == "FAILED" || job.Status == "CANCELED") && job.Downstream == nil && job.Target == "" {
			job.id, job.Status, job.Log = run.project.s.newID(), "PENDING", ""
		}
	}
	run.updated = run.project.s.tick()
}
