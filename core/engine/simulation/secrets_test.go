package simulation

import (
	"context"
	"io"

	"pablo/core/task"
)

func (git) Diff(context.Context, string, task.SHA, task.SHA, io.Writer) error { return nil }

func (machine) EnvFiles(string, task.Copies) []string { return nil }

func (machine) FindEnvFiles(string) []string { return nil }
