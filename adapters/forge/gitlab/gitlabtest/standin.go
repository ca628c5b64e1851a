package gitlabtest

import (
	"cmp"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const settingsFile = "config.yml"

// StandIn links the running test binary into a new folder as glab, and returns the link.
// The binary's TestMain must call [RunAsStandIn] first.
func StandIn(t testing.TB) string {
	t.Helper()
	self, err := os.Executable()
	link := filepath.Join(t.TempDir(), "glab")
	if err := errors.Join(err, os.Symlink(self, link)); err != nil {
		t.Fatal(err)
	}
	return link
}

// RunAsStandIn does as much of `glab api` as pablo uses, for a glab with one host, if the process was started as glab.
func RunAsStandIn() {
	if filepath.Base(os.Args[0]) != "glab" {
		return
	}
	if len(os.Args) == 2 && os.Args[1] == "--version" {
		fmt.Println("glab 1.91.0 (stand-in)")
	} else if err := api(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "glab:", err)
		os.Exit(1)
	}
	os.Exit(0)
}

func api(args []string) error {
	if len(args) < 2 || args[0] != "api" {
		return fmt.Errorf("the stand-in knows only `glab api ENDPOINT [flags]`, not %q", args)
	}
	flags := flag.NewFlagSet("glab api", flag.ContinueOnError)
	host, method, header := flags.String("hostname", "", ""), flags.String("method", http.MethodGet, ""), flags.String("header", "", "")
	input := flags.String("input", "", "")
	flags.Bool("include", false, "")
	settings, err := os.ReadFile(filepath.Join(os.Getenv("GLAB_CONFIG_DIR"), settingsFile))
	if err := cmp.Or(err, flags.Parse(args[2:])); err != nil {
		return err
	}
	_, own, known := strings.Cut(string(settings), " "+*host+":\n")
	if !known {
		return fmt.Errorf("dial tcp: lookup %s: no such host", *host)
	}
	setting := func(key string) string {
		_, rest, _ := strings.Cut(own, " "+key+":")
		value, _, _ := strings.Cut(rest, "\n")
		return strings.TrimSpace(value)
	}
	path := "/api/v4/" + args[1]
	if args[1] == "graphql" {
		path = "/api/graphql"
	}
	var stdin io.Reader
	if *input == "-" {
		stdin = os.Stdin
	}
	req, err := http.NewRequest(*method, "http://"+strings.TrimSuffix(setting("api_host")+"/"+setting("subfolder"), "/")+path, stdin)
	if err != nil {
		return err
	}
	req.Header.Set("Private-Token", setting("token"))
	if name, value, given := strings.Cut(*header, ": "); given {
		req.Header.Set(name, value)
	}
	return show(http.DefaultClient.Do(req))
}

func show(res *http.Response, err error) error {
	if err != nil {
		return err
	}
	defer res.Body.Close()
	body, err := io.ReadAll(res.Body)
	fmt.Println(res.Proto, res.Status)
	_ = res.Header.Write(os.Stdout)
	fmt.Printf("\r\n%s", body)
	var said struct{ Errors []any }
	_ = json.Unmarshal(body, &said) // a body that is not JSON says nothing
	if res.StatusCode >= http.StatusMultipleChoices || len(said.Errors) > 0 {
		return fmt.Errorf("HTTP %d", res.StatusCode)
	}
	return err
}
