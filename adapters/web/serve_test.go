package web_test

import (
	"context"
	"net"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"pablo/adapters/web"
	"pablo/core/storage"
)

func TestOnlyThisMachinesNamesAreAnswered(t *testing.T) {
	s := newSite(t).busy()
	for host, answered := range map[string]bool{
		"127.0.0.1:8321": true, "LocalHost:9000": true, "localhost": true, "[::1]:8321": true,
		"other.example:8321": false, "localhost.other.example": false, "127.0.0.1.other.example": false, "other.example@localhost": false, "": false,
	} {
		for _, path := range []string{"/", "/metrics", "/static/frame.css"} {
			if got := s.ask(http.MethodGet, path, func(r *http.Request) { r.Host = host }).Code; (got == http.StatusOK) != answered || !answered && got != http.StatusForbidden {
				t.Errorf("%s at %q has status %d", path, host, got)
			}
		}
	}
}

func TestNothingButReadingIsAllowed(t *testing.T) {
	s := newSite(t).busy()
	for _, method := range []string{http.MethodPost, http.MethodPut, http.MethodDelete, http.MethodPatch, http.MethodOptions} {
		if got := s.ask(method, "/tasks/1", nil); got.Code != http.StatusMethodNotAllowed || got.Header().Get("Allow") != "GET, HEAD" {
			t.Errorf("%s has status %d", method, got.Code)
		}
	}
	if got := s.ask(http.MethodHead, "/", nil); got.Code != http.StatusOK || got.Body.Len() > 0 {
		t.Errorf("HEAD has status %d and %d bytes", got.Code, got.Body.Len())
	}
}

func TestAPageNeedsOnlyTheDashboardsOwnFiles(t *testing.T) {
	s := newSite(t).busy()
	response := s.ask(http.MethodGet, "/tasks/1", nil)
	if policy := response.Header().Get("Content-Security-Policy"); !strings.HasPrefix(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
		t.Errorf("the policy is %q", policy)
	}
	s.lacks(response.Body.String(), "style=", "<style", "<script>")
	assets := regexp.MustCompile(`<(?:link|script|img)[^>]* (?:href|src)="([^"]*)"`).FindAllStringSubmatch(response.Body.String(), -1)
	if len(assets) == 0 {
		t.Fatal("the page names no file")
	}
	for _, asset := range assets {
		s.lacks(s.shows(asset[1], http.StatusOK), "https:", "@import")
	}
}

func TestAPageIsSentAgainOnlyOnceItHasChanged(t *testing.T) {
	s := newSite(t).busy()
	version := s.ask(http.MethodGet, "/", nil).Header().Get("ETag")
	again := func() int {
		return s.ask(http.MethodGet, "/", func(r *http.Request) { r.Header.Set("If-None-Match", version) }).Code
	}
	before, renamed := again(), parked()
	renamed.Title = "Keep version one"
	s.write(func(w storage.Writer) error { return w.PutTask(renamed) })
	if after := again(); before != http.StatusNotModified || after != http.StatusOK {
		t.Errorf("the status was %d, and after the change %d", before, after)
	}
}

func TestItListensOnLoopbackUntilItIsStopped(t *testing.T) {
	s := newSite(t)
	listener, err := web.Listen(0)
	s.must(err)
	address := listener.Addr().(*net.TCPAddr).AddrPort()
	if _, err := web.Listen(address.Port()); !address.Addr().IsLoopback() || err == nil || !strings.Contains(err.Error(), "--port") {
		t.Errorf("listening at %s again: %v", address, err)
	}
	ctx, stop := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() { ended <- web.Serve(ctx, listener, web.Access{Token: "quince"}, s) }()
	response, err := http.Get("http://" + listener.Addr().String() + "/?token=quince")
	s.must(err)
	response.Body.Close()
	if response.StatusCode != http.StatusOK {
		t.Errorf("the status is %d", response.StatusCode)
	}
	stop()
	s.must(<-ended)
}
