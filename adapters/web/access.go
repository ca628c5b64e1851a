package web

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
)

// Access says who may read the dashboard: its owner's connections, and whoever has the token.
type Access struct {
	// Owner is a user id.
	Owner int
	Token string
}

// OwnAccess is for the user who runs pablo. The token is kept in the state folder, so that a scraper outlasts a restart.
func OwnAccess(stateDir string) (Access, error) {
	file := filepath.Join(stateDir, "web-token")
	kept, err := os.ReadFile(file)
	token := strings.TrimSpace(string(kept))
	if token == "" && (err == nil || errors.Is(err, fs.ErrNotExist)) {
		token = rand.Text()
		err = errors.Join(os.MkdirAll(stateDir, 0o700), os.WriteFile(file, []byte(token+"\n"), 0o600))
	}
	if err != nil {
		return Access{}, fmt.Errorf("the dashboard cannot keep its token: %w", err)
	}
	return Access{Owner: os.Geteuid(), Token: token}, nil
}

// NeedsToken reports whether the owner needs the token too, because this system does not say whose a connection is.
func (a Access) NeedsToken(listener net.Listener) bool {
	return !ownsSocket(a.Owner, listener.Addr(), &net.TCPAddr{IP: net.IPv4zero})
}

// caller is the other end of one connection.
type caller struct {
	net.Conn
	isOwner atomic.Bool
}

type callerKey struct{}

func withCaller(ctx context.Context, conn net.Conn) context.Context {
	return context.WithValue(ctx, callerKey{}, &caller{Conn: conn})
}

func (a Access) guard(next http.Handler) http.Handler {
	// A browser shares cookies between ports, and so between dashboards.
	digest := sha256.Sum256([]byte(a.Token))
	cookie := &http.Cookie{Name: fmt.Sprintf("pablo-%x", digest[:4]), Value: a.Token, Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case a.fromOwner(r), a.isToken(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")),
			slices.ContainsFunc(r.CookiesNamed(cookie.Name), func(c *http.Cookie) bool { return a.isToken(c.Value) }):
		case a.isToken(r.URL.Query().Get("token")):
			http.SetCookie(w, cookie)
		default:
			http.Error(w, "only its owner may read this dashboard; use the address with the token that `pablo web` printed", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func (a Access) isToken(given string) bool {
	return given != "" && subtle.ConstantTimeCompare([]byte(given), []byte(a.Token)) == 1
}

func (a Access) fromOwner(r *http.Request) bool {
	c, connected := r.Context().Value(callerKey{}).(*caller)
	// The kernel's list can skip a socket while others come and go.
	for try := 0; try < 3 && connected && !c.isOwner.Load(); try++ {
		c.isOwner.Store(ownsSocket(a.Owner, c.RemoteAddr(), c.LocalAddr()))
	}
	return connected && c.isOwner.Load()
}
