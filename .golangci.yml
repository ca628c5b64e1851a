version: "2"

run:
  build-tags: [realtools]
  allow-parallel-runners: true

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [pablo]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

linters:
  default: standard
  enable:
    - copyloopvar
    - depguard
    - errorlint
    - exhaustive
    - forbidigo
    - gocognit
    - gocritic
    - intrange
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usetesting
  exclusions:
    presets: [std-error-handling]
    rules:
      - linters: [forbidigo]
        path-except: ^core/
      - linters: [forbidigo, gocognit]
        path: _test\.go$
  settings:
    exhaustive:
      default-signifies-exhaustive: true
    gocognit:
      min-complexity: 25
    nolintlint:
      require-explanation: true
      require-specific: true
    forbidigo:
      forbid:
        - pattern: ^time\.(Now|Since|Until)$
          msg: core is given the time
        - pattern: ^fmt\.Print
          msg: core does no I/O
    # The import directions of docs/architecture.md.
    depguard:
      rules:
        core-does-no-io:
          files: ["**/core/**", "!$test"]
          deny:
            - { pkg: "os", desc: "core does no I/O" }
            - { pkg: "net$", desc: "core does no I/O" }
            - { pkg: "net/http", desc: "core does no I/O" }
            - { pkg: "syscall", desc: "core does no I/O" }
            - { pkg: "pablo/adapters", desc: "core declares interfaces; adapters implement them" }
            - { pkg: "pablo/store", desc: "core declares interfaces; the store implements them" }
        leaves:
          files: ["**/core/task/*.go", "**/core/text/*.go", "**/core/{english,lists,markup}/*.go", "**/adapters/machine/proc/*.go", "!$test"]
          deny:
            - { pkg: "pablo/", desc: "this package imports nothing of pablo's" }
        lifecycle:
          files: ["**/core/lifecycle/*.go", "!$test"]
          list-mode: strict
          allow: [$gostd, pablo/core/english, pablo/core/lists, pablo/core/task]
        cilog:
          files: ["**/core/cilog/*.go", "!$test"]
          list-mode: strict
          allow: [$gostd, pablo/core/english, pablo/core/lists, pablo/core/task, pablo/core/text]
        sandbox:
          files: ["**/core/sandbox/*.go", "!$test"]
          list-mode: strict
          allow: [$gostd, pablo/core/english, pablo/core/lists, pablo/core/task, pablo/core/text, github.com/BurntSushi/toml]
        naming:
          files: ["**/core/naming/*.go", "!$test"]
          list-mode: strict
          allow: [$gostd, pablo/core/english, pablo/core/lists, pablo/core/task, golang.org/x/text]
        board:
          files: ["**/core/board/*.go", "!$test"]
          list-mode: strict
          allow: [$gostd, pablo/core/english, pablo/core/lists, pablo/core/task, pablo/core/lifecycle]
        agent:
          files: ["**/core/agent/*.go", "!$test"]
          list-mode: strict
          allow: [$gostd, pablo/core/english, pablo/core/lists, pablo/core/task, pablo/core/text, pablo/core/sandbox, pablo/core/cilog]
        runs-and-evidence:
          files: ["**/core/runs/*.go", "**/core/evidence/*.go", "!$test"]
          list-mode: strict
          allow: [$gostd, pablo/core/english, pablo/core/lists, pablo/core/task, pablo/core/text, pablo/core/cilog, pablo/core/lifecycle, pablo/core/agent]
        ports:
          files: ["**/core/{fault,forge,forge/asuser,tracker,git,machine,storage,tomlfile}/*.go", "!$test"]
          list-mode: strict
          allow: [$gostd, pablo/core/english, pablo/core/lists, pablo/core/task, pablo/core/text, pablo/core/sandbox, pablo/core/lifecycle, pablo/core/agent, pablo/core/fault, github.com/BurntSushi/toml]
        timeline-recap-and-setup:
          files: ["**/core/{timeline,recap,setup}/*.go", "!$test"]
          list-mode: strict
          allow: [$gostd, pablo/core/english, pablo/core/lists, pablo/core/task, pablo/core/text, pablo/core/lifecycle, pablo/core/board, pablo/core/runs, pablo/core/fault]
        workflow:
          files: ["**/core/workflow/**", "!$test"]
          list-mode: strict
          allow: [$gostd, pablo/core/english, pablo/core/lists, pablo/core/task, pablo/core/text, pablo/core/cilog, pablo/core/lifecycle, pablo/core/agent, pablo/core/fault, pablo/core/forge, pablo/core/git, pablo/core/workflow, github.com/BurntSushi/toml, github.com/bmatcuk/doublestar, golang.org/x/text]
        reading-parts:
          files: ["**/core/{settings,ledger,checkout,lookup,observe,query}/*.go", "!$test"]
          deny:
            - { pkg: "pablo/core/worktree", desc: "what only reads imports nothing that acts" }
            - { pkg: "pablo/core/queue", desc: "what only reads imports nothing that acts" }
            - { pkg: "pablo/core/land", desc: "what only reads imports nothing that acts" }
            - { pkg: "pablo/core/explain", desc: "what only reads imports nothing that acts" }
            - { pkg: "pablo/core/effect", desc: "what only reads imports nothing that acts" }
        # Among the other parts that act, a step back would be an import cycle.
        above-explain:
          files: ["**/core/{worktree,queue,land}/*.go", "!$test"]
          deny:
            - { pkg: "pablo/core/explain", desc: "explain is further down the map" }
        explain:
          files: ["**/core/explain/*.go", "!$test"]
          deny:
            - { pkg: "pablo/core/effect", desc: "effect is further down the map" }
        ways-in:
          files: ["**/core/**", "!**/core/engine/*.go", "!$test"]
          deny:
            - { pkg: "pablo/core/query", desc: "only the engine joins the ways in" }
            - { pkg: "pablo/core/poll", desc: "only the engine joins the ways in" }
            - { pkg: "pablo/core/supervise", desc: "only the engine joins the ways in" }
            - { pkg: "pablo/core/command", desc: "only the engine joins the ways in" }
            - { pkg: "pablo/core/intake", desc: "only the engine joins the ways in" }
            - { pkg: "pablo/core/merge", desc: "only the engine joins the ways in" }
            - { pkg: "pablo/core/handover", desc: "only the engine joins the ways in" }
        only-the-user-speaks:
          files: ["**/core/**", "!**/core/{send,merge}/*.go", "!**/core/engine/*.go", "!$test"]
          deny:
            - { pkg: "pablo/core/forge/asuser", desc: "only send and merge act in the user's name" }
            - { pkg: "pablo/core/send", desc: "only the engine leads to send, on the user's command" }
        engine:
          files: ["$all", "!**/cmd/**", "!$test"]
          deny:
            - { pkg: "pablo/core/engine", desc: "only cmd makes an engine; others import ports and nouns" }
        outside:
          files: ["**/adapters/**", "**/store/**", "**/themes/**", "**/tui/**", "!$test"]
          deny:
            - { pkg: "pablo/core/checkout", desc: "outside core, a part is reached through the engine" }
            - { pkg: "pablo/core/observe", desc: "outside core, a part is reached through the engine" }
            - { pkg: "pablo/core/worktree", desc: "outside core, a part is reached through the engine" }
            - { pkg: "pablo/core/queue", desc: "outside core, a part is reached through the engine" }
            - { pkg: "pablo/core/land", desc: "outside core, a part is reached through the engine" }
            - { pkg: "pablo/core/explain", desc: "outside core, a part is reached through the engine" }
            - { pkg: "pablo/core/effect", desc: "outside core, a part is reached through the engine" }
            - { pkg: "pablo/core/supervise", desc: "outside core, a part is reached through the engine" }
        termguard:
          # With any other import, Bubble Tea may initialise first and query the terminal.
          files: ["**/tui/termguard/*.go", "!$test"]
          list-mode: strict
          allow: [syscall$]
        store:
          files: ["**/store/**", "!$test"]
          deny:
            - { pkg: "pablo/adapters", desc: "the store imports only core" }
        adapters:
          files: ["**/adapters/**", "!$test"]
          deny:
            - { pkg: "pablo/store", desc: "adapters reach the store through the engine" }
        machine:
          files: ["**/adapters/machine/**", "!$test"]
          list-mode: lax
          allow: [pablo/adapters/machine]
          deny:
            - { pkg: "pablo/adapters", desc: "the other adapters build on the machine's" }
        products:
          files: ["**/adapters/{forge,tracker}/**", "!$test"]
          list-mode: lax
          allow: [pablo/adapters/forge/forgekit, pablo/adapters/tracker/trackerkit, pablo/adapters/tracker/trackertest]
          deny:
            - { pkg: "pablo/adapters/forge", desc: "products share code through their kits" }
            - { pkg: "pablo/adapters/tracker", desc: "products share code through their kits" }
        screen:
          files: ["**/tui/**", "**/themes/**", "!$test"]
          deny:
            - { pkg: "pablo/adapters", desc: "the screen goes through the engine" }
            - { pkg: "pablo/store", desc: "the screen goes through the engine" }
        only-cmd-imports-the-top:
          files: ["$all", "!**/cmd/**", "!**/tui/**", "!$test"]
          deny:
            - { pkg: "pablo/cmd", desc: "cmd is the top" }
            - { pkg: "pablo/tui", desc: "only cmd starts the cockpit" }
            - { pkg: "pablo/themes", desc: "only tui and cmd have looks" }
        tui-is-below-cmd:
          files: ["**/tui/**", "!$test"]
          deny:
            - { pkg: "pablo/cmd", desc: "cmd is the top" }
        only-the-screen-uses-charm:
          files: ["$all", "!**/tui/**", "!**/themes/**", "!$test"]
          deny:
            - { pkg: "github.com/charmbracelet", desc: "the Charm libraries stay in tui and themes" }
        only-proc-starts-processes:
          files: ["$all", "!**/adapters/machine/proc/**", "!$test"]
          deny:
            - { pkg: "os/exec", desc: "use adapters/machine/proc" }
        only-tests-expect:
          files: ["$all", "!**/adapters/contract/**", "!**/*test/*.go", "!$test"]
          deny:
            - { pkg: "pablo/core/expect", desc: "it is for tests" }
        only-the-store-uses-bbolt:
          files: ["$all", "!**/store/**"]
          deny:
            - { pkg: "go.etcd.io/bbolt", desc: "use the store" }
