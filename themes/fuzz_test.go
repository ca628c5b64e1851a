package themes

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pablo/core/fault"
)

func FuzzTheme(f *testing.F) {
	for _, name := range Names() {
		content, _ := builtIn.ReadFile(folder + "/" + name + extension)
		f.Add(string(content))
	}
	f.Fuzz(func(t *testing.T, content string) {
		d, err := parse("mine.toml", content)
		if _, named := errors.AsType[*fault.ConfigError](err); err != nil && !named {
			t.Errorf("the error does not name the file: %v", err)
		}
		if err == nil && !strings.Contains(d.on(Terminal{Profile: TrueColor, Background: Dark}).Accent.Render("text"), "text") {
			t.Error("the theme hides what it draws")
		}
	})
}

func FuzzBackgroundReply(f *testing.F) {
	f.Add("\x1b]11;rgb:ffff/ff/f\x1b\\\x1b[?62c")
	f.Fuzz(func(t *testing.T, reply string) {
		if backgroundIn(reply) != UnknownBackground && !strings.Contains(reply, "rgb:") {
			t.Errorf("%q is taken for a colour", reply)
		}
	})
}

func TestWhatCannotBeAThemeIsRefusedUnread(t *testing.T) {
	t.Parallel()
	large, endless := filepath.Join(t.TempDir(), "large.toml"), filepath.Join(t.TempDir(), "endless.toml")
	if err := errors.Join(os.WriteFile(large, make([]byte, largestFile+1), 0o600), os.Symlink("/dev/zero", endless)); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{large, endless} {
		if theme, err := Load(path, Terminal{}); theme == nil || err == nil || !strings.Contains(err.Error(), "64 KB") {
			t.Errorf("%s: %v", path, err)
		}
	}
}
