package cli

import (
	"context"
	"fmt"
	"math"

	"github.com/spf13/cobra"

	"pablo/adapters/web"
	"pablo/core/engine"
	"pablo/core/fault"
	"pablo/core/query"
	"pablo/core/task"
)

func newWeb(a *app) *cobra.Command {
	var port int
	cmd := &cobra.Command{
		Use:   "web",
		Short: "Serve a read-only dashboard to this machine's browser",
		Long: `Serves the lanes, reports, history and runs on 127.0.0.1, and Prometheus metrics
at /metrics. It shows what the store holds and polls nothing itself: the timer
or an open cockpit keeps it current. Only you can read it, and whoever has the
token that it prints.`,
		Example: `  pablo web
  pablo web --port 0    # any free port`,
		Args: needs(0, 0),
		RunE: a.withWorld(func(ctx context.Context, w *world, _ []string) error {
			if port < 0 || port > math.MaxUint16 {
				return fault.Usagef("%d is no port; name one from 1 to %d, or 0 for any that is free", port, math.MaxUint16)
			}
			return a.serveWeb(ctx, w.unattended(), w.paths.State, uint16(port))
		}),
	}
	cmd.Flags().IntVar(&port, "port", 8321, "the port to listen on")
	return cmd
}

func (a *app) serveWeb(ctx context.Context, e *engine.Engine, stateDir string, port uint16) error {
	project := task.Project(a.project)
	// A broken configuration or store is shown on the page, and can be fixed while it is up.
	_, trouble := e.Snapshot(ctx, query.Filter{Project: project})
	if fault.IsUsage(trouble) {
		return trouble
	}
	access, err := web.OwnAccess(stateDir)
	if err != nil {
		return err
	}
	listener, err := web.Listen(port)
	if err != nil {
		return err
	}
	if trouble != nil {
		a.warn([]string{trouble.Error()})
	}
	address := fmt.Sprintf("http://%s", listener.Addr())
	withToken := address + "/?token=" + access.Token
	if access.NeedsToken(listener) {
		a.print(withToken)
	} else {
		a.print(address)
		a.say("only you can read it; another account, such as a scraper's, needs " + withToken)
	}
	a.hint("serving the dashboard until you press Ctrl-C")
	return web.Serve(ctx, listener, access, web.Handler(e, project))
}
