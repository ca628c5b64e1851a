// Package web is the dashboard: read-only pages, rendered from the store, for its owner alone.
package web

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"syscall"
	"time"
)

// Listen takes a port of 127.0.0.1, or with zero any that is free.
func Listen(port uint16) (net.Listener, error) {
	address := netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 0, 0, 1}), port)
	listener, err := net.ListenTCP("tcp4", net.TCPAddrFromAddrPort(address))
	switch {
	case errors.Is(err, syscall.EADDRINUSE):
		return nil, fmt.Errorf("port %d is in use, perhaps by another `pablo web` at http://%s; name another with --port, or let `--port 0` find one", port, address)
	case errors.Is(err, syscall.EACCES):
		return nil, fmt.Errorf("you may not listen on port %d; name one above 1023 with --port", port)
	case err != nil:
		return nil, fmt.Errorf("the dashboard cannot listen: %w", err)
	}
	return listener, nil
}

// Serve answers until ctx ends, and then lets the requests finish that are under way.
func Serve(ctx context.Context, listener net.Listener, access Access, handler http.Handler) error {
	const lastRequests = 2 * time.Second
	server := &http.Server{
		Handler: access.guard(handler), ConnContext: withCaller, MaxHeaderBytes: 64 << 10,
		ReadHeaderTimeout: 5 * time.Second, ReadTimeout: 10 * time.Second, WriteTimeout: time.Minute, IdleTimeout: 2 * time.Minute,
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastRequests)
	defer cancel()
	if server.Shutdown(ctx) != nil {
		return server.Close()
	}
	return nil
}

// policy allows the dashboard's own files, and nothing inline.
const policy = "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

// blockOtherSites keeps other sites in the user's browser from reading or embedding the dashboard.
func blockOtherSites(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", policy)
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Referrer-Policy", "no-referrer")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("X-DNS-Prefetch-Control", "off")
		header.Set("Cache-Control", "no-store")
		switch {
		case !isThisMachine(r.Host):
			http.Error(w, "pablo answers only to 127.0.0.1 and localhost; from elsewhere, forward the port with ssh -L", http.StatusForbidden)
		case r.Method != http.MethodGet && r.Method != http.MethodHead:
			header.Set("Allow", "GET, HEAD")
			http.Error(w, "the dashboard is read-only; use the cockpit or a command", http.StatusMethodNotAllowed)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// isThisMachine goes by the name, since any site can point its own at 127.0.0.1. A tunnel may change the port.
func isThisMachine(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	return name == "127.0.0.1" || name == "::1" || strings.EqualFold(name, "localhost")
}
