package tui

import (
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"pablo/core/board"
	"pablo/core/task"
	"pablo/tui/keymap"
)

// action is one thing that a key can do. The table of them feeds dispatch, the footer, the help,
// the [keys] configuration and docs/cockpit.md.
type action struct {
	name string
	// keys are separated by spaces.
	keys string
	help string
	// hint puts the action in the footer whenever it can apply, and urgent puts it first.
	hint   string
	urgent bool
	// when, if set, narrows the hint to the tasks that it fits.
	when func(*board.Card) bool
	// on is zero for every tab.
	on    keymap.Scope
	needs []need
	do    func(*model, target) tea.Cmd
	topic topic
}

const (
	onBoard keymap.Scope = 1 << boardTab
	onInbox keymap.Scope = 1 << inboxTab
	onRuns  keymap.Scope = 1 << runsTab
)

func (t tab) scope() keymap.Scope { return 1 << t }

// topic is a heading of the help.
type topic string

const (
	tasksTopic   topic = "Tasks"
	threadsTopic topic = "Threads"
	outsideTopic topic = "The way out"
	movingTopic  topic = "Moving"
	readingTopic topic = "Reading"
	cockpitTopic topic = "The cockpit"
	ownTopic     topic = "Your commands"
)

// actions is in the order of the help, and of the footer.
func actions() []action {
	open := []need{aRow, openTask}
	return slices.Concat(
		under(tasksTopic, []action{
			{name: "approve", keys: "y", help: "approve what is waiting", hint: "approve", urgent: true, on: onBoard, needs: []need{aRow, aQuestion}, do: answer(true)},
			{name: "deny", keys: "N", help: "deny what is waiting", hint: "deny", urgent: true, on: onBoard, needs: []need{aRow, aQuestion}, do: answer(false)},
			{name: "dismiss", keys: "z", help: "dismiss the flags", hint: "dismiss", urgent: true, on: onBoard, needs: []need{aRow, aFlag}, do: taskCommand("dismissing the flags of", Engine.Dismiss)},
			{name: "rerun", keys: "R", help: "re-run failed checks", hint: "re-run", urgent: true, on: onBoard, needs: []need{aRow, openPull, notAReview, failedChecks}, do: taskCommand("re-running the checks of", Engine.Rerun)},
			{name: "review", keys: "v", help: "review a pull request", on: onBoard, do: (*model).review},
			{name: "fix", keys: "f", help: "have an agent fix this", on: onBoard, needs: []need{aRow, openTask, aFix}, do: (*model).fix},
			{name: "send", keys: "S", help: "look, then push and post", on: onBoard, needs: []need{aRow, openTask, openPull}, do: (*model).send},
			{name: "draft", keys: "d", help: "commit, push, open a draft", hint: "draft", when: inYourHands, on: onBoard, needs: []need{aRow, openTask, notAReview}, do: (*model).draft},
			{name: "ready", keys: "D", help: "mark the pull request ready", on: onBoard, needs: []need{aRow, openTask, notAReview, openPull}, do: (*model).ready},
			{name: "merge", keys: "M", help: "merge the pull request", on: onBoard, needs: []need{aRow, openTask, notAReview, openPull}, do: (*model).merge},
			{name: "park", keys: "p", help: "park or resume", hint: "park", when: ownOrParked, on: onBoard, needs: open, do: (*model).park},
			{name: "new", keys: "n", help: "new task: a URL, key or text", do: (*model).newTask},
			{name: "move", keys: "m", help: "move to a state", on: onBoard, needs: open, do: (*model).move},
			{name: "agent", keys: "a", help: "launch agent or workflow", on: onBoard, needs: open, do: (*model).launch},
			{name: "tell", keys: "i", help: "tell the agent something", hint: "tell", on: onBoard | onRuns, needs: []need{aRow, anAgent}, do: (*model).tell},
			{name: "sync", keys: "s", help: "compare with the base, rebase", on: onBoard, needs: []need{aRow, openTask, notAReview}, do: (*model).sync},
			{name: "undo", keys: "U", help: "undo the last rebase", on: onBoard, needs: []need{aRow, openTask, aSyncToUndo}, do: (*model).undoSync},
			{name: "link", keys: "L", help: "set the issue", on: onBoard, needs: open, do: (*model).link},
			{name: "close", keys: "x", help: "close the task", on: onBoard, needs: []need{aRow}, do: (*model).closeTask},
			{name: "adopt-all", keys: "A", help: "adopt all your pull requests", on: onBoard | onInbox, needs: []need{pullsToAdopt}, do: (*model).adoptAll},
			{name: "stop", keys: "x", help: "stop the run, in Runs", hint: "stop", urgent: true, on: onRuns, needs: []need{aRow, activeRun}, do: (*model).stopRun},
		}),
		under(threadsTopic, []action{
			{name: "reply", keys: "C", help: "threads; reply; comment", on: onBoard, needs: []need{aRow, openTask, openPull}, do: (*model).reply},
			{name: "resolve", keys: "V", help: "resolve the thread", on: onBoard, needs: []need{aRow, openTask, amongThreads, anOpenThread}, do: (*model).resolveThreads},
			{name: "apply", keys: "u", help: "commit the suggestion", on: onBoard, needs: []need{aRow, openTask, amongThreads, aSuggestion}, do: (*model).applySuggestion},
			{name: "drop", keys: "X", help: "drop the draft", on: onBoard, needs: []need{aRow, amongThreads, aDraft}, do: (*model).dropDraft},
		}),
		under(outsideTopic, []action{
			{name: "copy", keys: "c", help: "copy the session command", hint: "copy session", when: hasRun, on: onBoard | onRuns, needs: []need{aRow, aSession}, do: (*model).copySession},
			{name: "session", keys: "o", help: "open the session", hint: "session", when: hasRun, on: onBoard, needs: []need{aRow, aSession}, do: (*model).openSession},
			{name: "shell", keys: "t", help: "shell in the worktree", on: onBoard, needs: []need{aRow}, do: (*model).openShell},
			{name: "editor", keys: "e", help: "editor in the worktree", on: onBoard, needs: []need{aRow}, do: (*model).openEditor},
			{name: "browse", keys: "b", help: "open in the browser", hint: "browser", when: withOthers, on: onBoard | onInbox, needs: []need{anyRow, aURL}, do: (*model).browse},
			{name: "slack", keys: "P", help: "copy the Slack message", do: (*model).copyQueues},
		}),
		under(movingTopic, []action{
			{name: "down", keys: "j down", help: "next row", do: step(1)},
			{name: "up", keys: "k up", help: "previous row", do: step(-1)},
			{name: "right", keys: "l right", help: "next lane", do: jump(1)},
			{name: "left", keys: "h left", help: "previous lane", do: jump(-1)},
			{name: "top", keys: "g home", help: "first row", do: step(-farthest)},
			{name: "bottom", keys: "G end", help: "last row", do: step(farthest)},
			{name: "next-turn", keys: "space", help: "next by urgency", do: (*model).nextTurn},
			{name: "next-tab", keys: "tab", help: "Board, Inbox, Runs", do: cycleTabs(1)},
			{name: "previous-tab", keys: "shift+tab", help: "the tab before", do: cycleTabs(-1)},
			{name: "filter", keys: "/", help: "fuzzy filter", needs: []need{rowsToFilter}, do: (*model).startFilter},
		}),
		under(readingTopic, []action{
			{name: "open", keys: "enter", help: "open; start or adopt", needs: []need{anyRow}, do: (*model).enter},
			{name: "diff", keys: "=", help: "read the diff; its next range", hint: "diff", on: onBoard, needs: []need{aRow}, do: (*model).openCode},
			{name: "back", keys: "esc", help: "back", do: (*model).back},
			{name: "check-log", keys: "E", help: "a failed check's log", hint: "log", urgent: true, on: onBoard, needs: []need{aRow, aCheckLog}, do: (*model).openCheckLog},
			{name: "next-page", keys: "]", help: "next page of the detail", do: turnPage(1)},
			{name: "previous-page", keys: "[", help: "previous page", do: turnPage(-1)},
			{name: "scroll-down", keys: "J pgdown ctrl+d", help: "scroll the detail down", do: scroll(1)},
			{name: "scroll-up", keys: "K pgup ctrl+u", help: "scroll the detail up", do: scroll(-1)},
		}),
		codeActions(),
		under(cockpitTopic, []action{
			{name: "poll", keys: "r", help: "poll now", do: (*model).pollNow},
			{name: "pause", keys: "H", help: "pause or resume agents", do: (*model).pauseAgents},
			{name: "digest", keys: "w", help: "what has happened", do: (*model).showDigest},
			{name: "stats", keys: "W", help: "where time and money go", do: (*model).showStats},
			{name: "messages", keys: "!", help: "trouble and messages in full", do: (*model).showMessages},
			{name: "dismiss-notices", keys: "Z", help: "dismiss the notices", needs: []need{aNotice}, do: (*model).dismissNotices},
			{name: "palette", keys: ":", help: "all actions, by name", do: (*model).showPalette},
			{name: "help", keys: "?", help: "this help", do: (*model).showHelp},
			{name: "quit", keys: "q", help: "quit; agents keep running", do: (*model).quit},
		}),
	)
}

// action is the built-in one of that name.
func (m *model) action(name string) action {
	return m.actions[slices.IndexFunc(m.actions, func(a action) bool { return a.name == name })]
}

// helpFor is the help in the words of the target's forge.
func (a action) helpFor(t target) string {
	if a.topic == ownTopic {
		return a.help
	}
	return strings.ReplaceAll(a.help, task.PullRef{}.Words().Pull, t.forgeWords().Pull)
}

func (t target) forgeWords() task.Words {
	switch {
	case t.card != nil:
		return t.card.Words()
	case t.request != nil:
		return t.request.Pull.Ref.Words()
	case t.item != nil && t.item.Pull != nil:
		return t.item.Pull.Ref.Words()
	}
	return task.PullRef{}.Words()
}

func under(topic topic, actions []action) []action {
	for i := range actions {
		actions[i].topic = topic
	}
	return actions
}

func bindings(actions []action) []keymap.Binding {
	bound := make([]keymap.Binding, len(actions))
	for i, a := range actions {
		bound[i] = keymap.Binding{Action: a.name, Keys: a.keys, Scope: a.on, Over: a.topic == codeTopic}
	}
	return bound
}

// home is the first tab on which it works.
func (a action) home() (t tab) {
	for !a.on.Overlaps(t.scope()) {
		t++
	}
	return t
}
