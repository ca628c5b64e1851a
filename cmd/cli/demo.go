package cli

import "github.com/spf13/cobra"

func newDemo(_ *app) *cobra.Command { return &cobra.Command{Use: "demo"} }
