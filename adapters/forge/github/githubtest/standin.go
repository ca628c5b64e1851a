package githubtest

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Where gh keeps the two settings that the stand-in shares with it.
const (
	settingsFile = "config.yml"
	socketKey    = "http_unix_socket:"
	loginsFile   = "hosts.yml"
	tokenKey     = "oauth_token:"
)

// StandIn links the running test binary into a new folder as gh, and returns the link.
// The binary's TestMain must call [RunAsStandIn] first.
func StandIn(t testing.TB) string {
	t.Helper()
	self, err := os.Executable()
	link := filepath.Join(t.TempDir(), "gh")
	if err := errors.Join(err, os.Symlink(self, link)); err != nil {
		t.Fatal(err)
	}
	return link
}

// RunAsStandIn runs [Main] and exits if the process was started as gh. Otherwise it does nothing.
func RunAsStandIn() {
	if filepath.Base(os.Args[0]) == "gh" {
		os.Exit(Main())
	}
}

// Main stands in for gh, for as much of `gh api` as pablo uses, and returns its exit status.
// It finds the fake as the real one does, through GH_CONFIG_DIR. Unlike the real one, it leaves
// control characters in JSON as they are.
func Main() int {
	const noToken = 4
	if len(os.Args) == 2 && os.Args[1] == "--version" {
		fmt.Println("gh version 2.102.0 (stand-in)")
		return 0
	}
	if setting(loginsFile, tokenKey) == "" {
		fmt.Fprintln(os.Stderr, "To get started with GitHub CLI, please run:  gh auth login")
		return noToken
	}
	if err := api(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return 0
}

func setting(file, key string) string {
	content, _ := os.ReadFile(filepath.Join(os.Getenv("GH_CONFIG_DIR"), file)) // a missing file has no settings
	_, rest, _ := strings.Cut(string(content), key)
	value, _, _ := strings.Cut(rest, "\n")
	return strings.TrimSpace(value)
}

func api(args []string) error {
	if len(args) < 2 || args[0] != "api" {
		return fmt.Errorf("the stand-in knows only `gh api ENDPOINT [flags]`, not %q", args)
	}
	flags := flag.NewFlagSet("gh api", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	host, method := flags.String("hostname", string(Host), ""), flags.String("method", http.MethodGet, "")
	input := flags.String("input", "", "")
	flags.String("header", "", "")
	include, escapes := flags.Bool("include", false, ""), flags.Bool("allow-escape-sequences", false, "")
	if err := flags.Parse(args[2:]); err != nil {
		return fmt.Errorf("unknown flag: %w", err)
	}
	var stdin io.Reader
	if *input == "-" {
		stdin = os.Stdin
	}
	res, err := roundTrip(*method, "http://"+*host+"/"+args[1], stdin)
	if err != nil {
		return err
	}
	defer res.Body.Close()
	body, err := io.ReadAll(res.Body)
	if err != nil {
		return err
	}
	if *include {
		fmt.Println(res.Proto, res.Status)
		_ = res.Header.Write(os.Stdout)
		fmt.Print("\r\n")
	}
	if !*escapes && bytes.ContainsRune(body, '\x1b') {
		return errors.New("the response contains terminal escape sequences; pass --allow-escape-sequences to output it anyway")
	}
	if _, err := os.Stdout.Write(body); err != nil {
		return err
	}
	return complaint(res.StatusCode, body)
}

func roundTrip(method, address string, body io.Reader) (*http.Response, error) {
	req, err := http.NewRequest(method, address, body)
	if err != nil {
		return nil, err
	}
	req.Header.Set("Authorization", "token "+setting(loginsFile, tokenKey))
	client := http.Client{Transport: &http.Transport{DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", setting(settingsFile, socketKey))
	}}}
	return client.Do(req)
}

// complaint is what gh says of a response that it counts as a failure.
func complaint(status int, body []byte) error {
	var said struct {
		Message string
		Errors  []problem
	}
	_ = json.Unmarshal(body, &said) // a body that is not JSON says nothing
	var messages []string
	for _, p := range said.Errors {
		messages = append(messages, p.Message)
	}
	switch {
	case said.Message != "":
		return fmt.Errorf("gh: %s (HTTP %d)", said.Message, status)
	case messages != nil:
		return fmt.Errorf("gh: %s", strings.Join(messages, "\n"))
	case status >= http.StatusMultipleChoices:
		return fmt.Errorf("gh: HTTP %d", status)
	}
	return nil
}
