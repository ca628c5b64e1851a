package trackerkit

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"pablo/core/fault"
	"pablo/core/task"
	"pablo/core/text"
	"pablo/core/tracker"
)

var (
	wholeKey = text.Pattern(`^[A-Za-z][A-Za-z0-9_]{0,31}-[1-9]\d{0,8}$`)
	// What follows the number is taken too, so that v-1.2 and ab-12x can be told from keys.
	keyLike = text.Pattern(`[A-Za-z0-9][A-Za-z0-9_]*?-\d+(?:\.\d|[A-Za-z])?`)
	anyURL  = text.Pattern(`https?://[^\s<>()\[\]"']*[^\s<>()\[\]"'.,;:!?]`)
	// Templates explain themselves in comments, with sample keys.
	notProse = text.Pattern("(?s)<!--.*?-->|```.*?```")
	// lookalike has the shape of a key and seldom is one.
	lookalike = text.Pattern(`^(?:UTF|SHA|ISO|RFC|CVE|CWE|GHSA|AES|HTTP|TLS|PEP|GPT|RELEASE|HOTFIX|FIX|PATCH|ISSUE|PR)-`)
)

// Key is the text as a key, if it has the shape of one.
func Key(text string) (task.IssueKey, bool) {
	return task.IssueKey(strings.ToUpper(text)), wholeKey().MatchString(text)
}

// CheckKey keeps anything but a key from a query or an argument.
func CheckKey(key task.IssueKey) error {
	if _, is := Key(string(key)); !is {
		return fmt.Errorf("issue %q was %w: a key looks like SHOP-12", key, fault.ErrNotFound)
	}
	return nil
}

// Keys gives Parse and Mentioned to a tracker whose issues have keys such as SHOP-12.
type Keys struct {
	Tracker task.Tracker
	// Locate finds the site in an address, and the texts that may be the key, likeliest first.
	Locate func(address *url.URL) (site string, keys []string)
	// ByFolder is set where the CLI picks its login by the folder that it runs in.
	ByFolder bool
}

// Ref names an issue as it was found in a scope.
func (k Keys) Ref(key task.IssueKey, site string, scope tracker.Scope) task.IssueRef {
	ref := task.IssueRef{Tracker: k.Tracker, Key: key, Site: site}
	if k.ByFolder {
		ref.Folder = scope.Folder
	}
	return ref
}

// Parse recognises a key of the scope in any letter case, and any issue's URL.
func (k Keys) Parse(text string, scope tracker.Scope) (task.IssueRef, bool) {
	text = strings.TrimSpace(text)
	if key, is := Key(text); is && scope.Covers(key) {
		return k.Ref(key, "", scope), true
	}
	if first, _, _ := strings.Cut(text, "/"); strings.Contains(first, ".") {
		text = "https://" + text
	}
	address, err := url.Parse(text)
	if err != nil || address.Scheme != "https" && address.Scheme != "http" || strings.ContainsAny(text, " \t") {
		return task.IssueRef{}, false
	}
	site, candidates := k.Locate(address)
	for _, candidate := range candidates {
		if key, is := Key(candidate); is {
			return k.Ref(key, strings.ToLower(site), scope), true
		}
	}
	return task.IssueRef{}, false
}

// Mentioned lists the scope's issues in the branch, then in the title, then in the body.
func (k Keys) Mentioned(branch task.Branch, title, body string, scope tracker.Scope) []task.IssueRef {
	var refs []task.IssueRef
	add := func(text string) {
		if ref, is := k.Parse(text, scope); is && scope.Covers(ref.Key) && !slices.ContainsFunc(refs, ref.Is) {
			refs = append(refs, ref)
		}
	}
	for part := range strings.SplitSeq(string(branch), "/") {
		for _, key := range keysIn(part, scope, true) {
			add(key)
		}
	}
	for _, prose := range []string{title, notProse().ReplaceAllString(body, " ")} {
		for _, mention := range slices.Concat(anyURL().FindAllString(prose, -1), keysIn(anyURL().ReplaceAllString(prose, " "), scope, false)) {
			add(mention)
		}
	}
	return refs
}

// keysIn finds what may be keys. With none configured, only capitals mark one, or its leading a branch's name.
func keysIn(text string, scope tracker.Scope, inBranch bool) []string {
	var keys []string
	for _, span := range keyLike().FindAllStringIndex(text, -1) {
		found := text[span[0]:span[1]]
		capitals := strings.ToUpper(found)
		switch {
		case len(scope.Keys) > 0:
			// An underscore may be part of the key, or part it from a word before.
			keys = append(keys, found, found[strings.LastIndex(found, "_")+1:])
		case (found == capitals || inBranch && span[0] == 0) && !lookalike().MatchString(capitals):
			keys = append(keys, found)
		}
	}
	return keys
}
