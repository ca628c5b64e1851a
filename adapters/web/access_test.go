package web_test

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/netip"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"pablo/adapters/web"
)

func (s *site) serve(access web.Access) net.Listener {
	listener, err := web.Listen(0)
	s.must(err)
	ended := make(chan error)
	go func() { ended <- web.Serve(s.Context(), listener, access, s) }()
	s.Cleanup(func() { s.must(<-ended) })
	return listener
}

func (s *site) status(client *http.Client, address, bearer string) int {
	s.Helper()
	request, err := http.NewRequest(http.MethodGet, address, nil)
	s.must(err)
	request.Header.Set("Authorization", "Bearer "+bearer)
	response, err := client.Do(request)
	s.must(err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	s.must(err)
	if response.StatusCode != http.StatusOK && strings.Contains(string(body), red().Title) {
		s.Errorf("%s was refused, but shows %s", address, body)
	}
	return response.StatusCode
}

func TestAnotherAccountNeedsTheToken(t *testing.T) {
	s := newSite(t).busy()
	access := web.Access{Owner: os.Geteuid() + 1, Token: "quince"}
	listener := s.serve(access)
	site, client := "http://"+listener.Addr().String(), &http.Client{Transport: &http.Transport{}}
	for _, path := range []string{"/", "/tasks/1", "/runs", "/inbox", "/closed", "/metrics", "/static/frame.css"} {
		for _, c := range []struct {
			query, bearer string
			want          int
		}{{"", "", 403}, {"?token=", "", 403}, {"?token=quinc", "plum", 403}, {"?token=quince", "", 200}, {"", "quince", 200}} {
			if got := s.status(client, site+path+c.query, c.bearer); got != c.want {
				t.Errorf("%s with %+v has status %d", path, c, got)
			}
		}
	}
	client.Jar, _ = cookiejar.New(nil)
	s.status(client, site+"/?token=quince", "")
	if got := s.status(client, site+"/tasks/1", ""); got != http.StatusOK || !access.NeedsToken(listener) {
		t.Errorf("a link from the address with the token has status %d", got)
	}
}

func TestOnLinuxTheOwnerNeedsNoToken(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux says whose a connection is")
	}
	s := newSite(t).busy()
	access := web.Access{Owner: os.Geteuid(), Token: "quince"}
	listener := s.serve(access)
	if access.NeedsToken(listener) {
		t.Error("the address would be printed with the token")
	}
	for name, transport := range map[string]*http.Transport{"IPv4": {}, "IPv6": {DialContext: dialThroughIPv6}} {
		if _, err := os.Stat("/proc/net/tcp6"); err != nil && name == "IPv6" {
			t.Skip("this kernel has no IPv6")
		}
		if got := s.status(&http.Client{Transport: transport}, "http://"+listener.Addr().String()+"/metrics", ""); got != http.StatusOK {
			t.Errorf("through %s the status is %d", name, got)
		}
	}
}

// dialThroughIPv6 reaches an IPv4 address from an IPv6 socket, which package net never does.
func dialThroughIPv6(_ context.Context, _, address string) (net.Conn, error) {
	fd, err := syscall.Socket(syscall.AF_INET6, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, err
	}
	socket, to := os.NewFile(uintptr(fd), "socket"), netip.MustParseAddrPort(address)
	defer socket.Close()
	if err := syscall.Connect(fd, &syscall.SockaddrInet6{Addr: to.Addr().As16(), Port: int(to.Port())}); err != nil {
		return nil, err
	}
	return net.FileConn(socket)
}

func TestTheTokenIsPrivateAndOutlastsARestart(t *testing.T) {
	s := newSite(t)
	first, err := web.OwnAccess(s.paths.State)
	s.must(err)
	second, err := web.OwnAccess(s.paths.State)
	s.must(err)
	info, err := os.Stat(filepath.Join(s.paths.State, "web-token"))
	s.must(err)
	if first != second || len(first.Token) < 26 || info.Mode().Perm() != 0o600 {
		t.Errorf("%+v, then %+v, in a file of mode %v", first, second, info.Mode())
	}
}
