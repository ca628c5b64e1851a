package sandbox_test

import (
	"path"
	"strings"
	"testing"

	"pablo/core/sandbox"
)

func FuzzSettingsKeepNoLogin(f *testing.F) {
	f.Add("registry=https://npm.example.com/\n", "dev", "npm.example.com/a?b=@c")
	f.Add("index-url: x\r\n", "", "[::1]:8080")
	f.Fuzz(func(t *testing.T, others, user, place string) {
		const login = "zqzqzq"
		if strings.Contains(others+user+place, "zq") || strings.ContainsAny(user, "/ \"'\n") {
			return
		}
		address := "https://" + user + ":" + login + "@" + place
		kept := sandbox.WithoutLogins(others+"\nregistry="+address+"\n//host/:_authToken="+login+"\npassword: "+login) +
			sandbox.GitConfig([]sandbox.GitSetting{{Key: "url." + address + ".insteadof", Value: others}, {Key: "remote.origin.url", Value: others + " " + address}})
		if strings.Contains(kept, login) {
			t.Errorf("it keeps %q", kept)
		}
	})
}

func FuzzComplaints(f *testing.F) {
	f.Add("mkdir: cannot create directory ‘/opt/my tools/x’: Read-only file system\nENOENT: open '~/.cache/../a.'")
	f.Fuzz(func(t *testing.T, output string) {
		for _, blocked := range sandbox.Complaints(output, "/home/dev") {
			if !path.IsAbs(blocked.Path) || blocked.Path != path.Clean(blocked.Path) || strings.ContainsAny(blocked.Path, "\r\n") {
				t.Errorf("it would have %q opened", blocked.Path)
			}
		}
	})
}
