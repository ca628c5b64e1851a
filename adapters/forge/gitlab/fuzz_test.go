package gitlab

import (
	"slices"
	"strings"
	"testing"

	"pablo/adapters/forge/forgekit"
	"pablo/core/task"
	"pablo/core/text"
)

func FuzzQuickActions(f *testing.F) {
	f.Add("  /merge\n```\n/close\n```\n/label ~a\n/usr/bin")
	f.Add("<details>\n```\n/approve\n```")
	f.Fuzz(func(t *testing.T, body string) {
		posted := asText(body)
		lines := strings.Split(posted, "\n")
		for i, code := range certainlyCode(lines) {
			if !code && quickAction().MatchString(lines[i]) {
				t.Errorf("GitLab would run %q", lines[i])
			}
		}
		if read := asWritten(posted); !strings.Contains(text.Clean(body), slash) && read != text.Clean(body) {
			t.Errorf("it is read back as %q", read)
		}
	})
}

func FuzzAddresses(f *testing.F) {
	f.Add("https://git.test/forge/acme/tools/app/-/merge_requests/12/diffs#note_1")
	f.Add("https://gitlab.com/acme/app/-/issues/3")
	f.Add("acme/tools/app#12")
	f.Fuzz(func(t *testing.T, words string) {
		hosts := []task.Host{"git.test/forge"}
		_, _ = locate(words, hosts, "merge_requests", "issues")
		_, _ = parseKey(words, task.Repo{Host: hosts[0], Owner: "acme", Name: "app"})
		repo, _, is := pageAt(words, hosts)
		if parts := strings.Split(repo.String(), "/"); is && (slices.Contains(parts, "") || slices.Contains(parts, "..")) {
			t.Errorf("it is taken for the project %q", repo)
		}
	})
}

func FuzzSuggestion(f *testing.F) {
	f.Add("So:\n```suggestion:-2+1\nb := 2\n```", uint8(1))
	f.Fuzz(func(t *testing.T, body string, line uint8) {
		thread := task.Thread{Line: int(line), Code: " a\n+b", Comments: []task.Comment{{Body: body}}}
		coverSuggestion(&thread)
		if thread.StartLine > thread.Line || thread.Line < int(line) {
			t.Errorf("it covers the lines %d to %d", thread.StartLine, thread.Line)
		}
		thread.SuggestionDiff(thread.Comments[0])
	})
}

func FuzzSettingsKeepNoToken(f *testing.F) {
	f.Add("hosts:\n  git.test:\n    api_host: git.test:8443\n")
	f.Fuzz(func(t *testing.T, settings string) {
		const token = "made-up-login"
		if strings.Contains(settings, token) {
			return
		}
		_, hosts := hostsIn(settings + "\n    token: " + token + "\n")
		for _, fields := range hosts {
			for name, value := range fields {
				if strings.Contains(value, token) {
					t.Errorf("%s keeps the token", name)
				}
			}
		}
	})
}

func FuzzFailure(f *testing.F) {
	f.Add("HTTP/1.1 429 Slow\nRetry-After: 99999999999\n\n")
	f.Add("HTTP/1.1 422 No\n\n" + `{"message":{"a\u001b[2J":["b\n",{"c":1}]}}`)
	f.Add("HTTP/1.1 403 No\n\n" + `{"message":"a\u001b[2J\nb","error":"a\u001b[2J\nb"}`)
	f.Fuzz(func(t *testing.T, output string) {
		var res forgekit.Response
		_, _ = res.Write([]byte(output))
		if said := statusFailure(publicHost, &res).Error(); said != text.Clean(said) || strings.Contains(said, "\n") || len(said) > 2000 {
			t.Errorf("the error is %q", said)
		}
	})
}
