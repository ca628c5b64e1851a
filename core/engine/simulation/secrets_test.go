package simulation

import (
	"context"
	"io"

	"pablo/core/task"
)

func (simGit) Diff(context.Context, string, task.SHA, task.SHA, io.Writer) error { return nil }

func (simMachine) EnvFiles(string, task.Copies) []string { return nil }

func (simMachine) FindEnvFiles(string) []string { return nil }
