package gitlab

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pablo/core/text"
)

func TestAsText(t *testing.T) {
	for body, want := range map[string]string{
		"/merge":                          "&#47;merge",
		"\n  /Close it":                   "\n  &#47;Close it",
		"a\r/ready\r\n/label ~x":          "a\n&#47;ready\n&#47;label ~x",
		"/me\x00rge":                      "&#47;merge",
		"a /merge\n/usr/bin\n// x\n/* y":  "a /merge\n/usr/bin\n// x\n/* y",
		"```suggestion\n/vendor\n```\n/x": "```suggestion\n/vendor\n```\n&#47;x",
		"```\n/merge":                     "```\n&#47;merge",
		"```\n ```\n/merge\n```":          "```\n ```\n&#47;merge\n```",
		"<div>\n```\n\n/merge\n```":       "<div>\n```\n\n&#47;merge\n```",
		">>>\n```\n>>>\n/merge\n```":      ">>>\n```\n>>>\n&#47;merge\n```",
		"~~~\n```\n~~~\n/merge\n```":      "~~~\n```\n~~~\n&#47;merge\n```",
	} {
		if got := asText(body); got != want || asWritten(got) != text.Clean(body) {
			t.Errorf("%q is sent as %q, want %q, and reads back as %q", body, got, want, asWritten(got))
		}
	}
}

func TestSites(t *testing.T) {
	dir := t.TempDir()
	settings := `# What protocol to use
git_protocol: ssh
hosts:
    gitlab.com:
        # Your GitLab access token
        token: !!null made-up
        api_host: gitlab.com
    "git.example.com":
        api_host: git.example.com:8443 # a port
        subfolder: /lab/
        ssh_host: ssh.example.com
        custom_headers:
            - name: X-Team
    old.example.com:
        api_host: old.example.com/gitlab
    split.example.com:
        api_host: api.example.com
    port.example.com:8080:
        token:
no_prompt: false
`
	if err := os.WriteFile(filepath.Join(dir, "config.yml"), []byte(settings), 0o600); err != nil {
		t.Fatal(err)
	}
	glab := &client{Options: Options{Env: []string{"GLAB_CONFIG_DIR=" + dir, "GITLAB_HOST=https://env.example.com/x", "GITLAB_SSH_HOST="}}}
	got := strings.Join(each(glab.sites(), func(s site) string {
		flags, env := glab.aimAt(s.Host)
		return fmt.Sprint(s.Site, flags, env)
	}), "\n")
	want := `{gitlab.com } [--hostname gitlab.com] []
{git.example.com:8443/lab ssh.example.com} [--hostname git.example.com] []
{old.example.com/gitlab } [--hostname old.example.com] []
{split.example.com } [--hostname split.example.com] []
{port.example.com:8080 } [] [GITLAB_HOST=port.example.com:8080]
{env.example.com/x } [--hostname env.example.com] [GITLAB_API_HOST=env.example.com/x]`
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	if err := os.WriteFile(filepath.Join(dir, "config.yml"), []byte(strings.Replace(settings, "!!null made-up", "", 1)), 0o600); err != nil {
		t.Fatal(err)
	}
	if first := glab.sites()[0]; first.Host == publicHost {
		t.Errorf("%s counts with no login", first.Host)
	}
}

func TestSitesThatTheSystemOrTheEnvironmentDescribes(t *testing.T) {
	system := t.TempDir()
	settings := []byte("hosts:\n    gitlab.com:\n        user: dev\n    git.example.com:\n        subfolder: old\n")
	if err := errors.Join(os.Mkdir(filepath.Join(system, "glab-cli"), 0o700), os.WriteFile(filepath.Join(system, "glab-cli", "config.yml"), settings, 0o600)); err != nil {
		t.Fatal(err)
	}
	glab := newClient(Options{Unset: []string{"*"}, Env: []string{
		"HOME=" + t.TempDir(), "XDG_CONFIG_DIRS=" + system, "GITLAB_HOST=env.example.com", "GITLAB_API_HOST=env.example.com:8443", "GITLAB_SUBFOLDER=lab",
	}})
	const want = "[gitlab.com git.example.com/lab env.example.com:8443/lab]"
	if got := fmt.Sprint(glab.hosts()[:3]); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
