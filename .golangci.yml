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
          files: ["**/core/task/*.go", "**/core/text/*.go", "**/core/markup/*.go", "**/adapters/machine/proc/*.go", "!$test"]
          deny:
            - { pkg: "pablo/", desc: "this package imports nothing of pablo's" }
        termguard:
          # With any other import, Bubble Tea may initialise first and query the terminal.
          files: ["**/tui/termguard/*.go", "!$test"]
          list-mode: strict
          allow: [syscall$]
        lifecycle:
          files: ["**/core/lifecycle/*.go", "!$test"]
          list-mode: strict
          allow: [$gostd, pablo/core/task]
        naming:
          files: ["**/core/naming/*.go", "!$test"]
          list-mode: strict
          allow: [$gostd, pablo/core/task, golang.org/x/text]
        board:
          files: ["**/core/board/*.go", "!$test"]
          list-mode: strict
          allow: [$gostd, pablo/core/task, pablo/core/lifecycle]
        agent:
          files: ["**/core/agent/*.go", "!$test"]
          list-mode: strict
          allow: [$gostd, pablo/core/task, pablo/core/text]
        runs-and-evidence:
          files: ["**/core/runs/*.go", "**/core/evidence/*.go", "!$test"]
          list-mode: strict
          allow: [$gostd, pablo/core/task, pablo/core/text, pablo/core/lifecycle, pablo/core/agent]
        workflow:
          files: ["**/core/workflow/**", "!$test"]
          deny:
            - { pkg: "pablo/core/engine", desc: "the runner declares what it needs, and the engine hosts it" }
            - { pkg: "pablo/core/board", desc: "the runner declares what it needs, and the engine hosts it" }
        store:
          files: ["**/store/**", "!$test"]
          deny:
            - { pkg: "pablo/adapters", desc: "the store imports only core" }
        adapters:
          files: ["**/adapters/**", "!$test"]
          deny:
            - { pkg: "pablo/store", desc: "adapters reach the store through the engine" }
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
        only-the-store-uses-bbolt:
          files: ["$all", "!**/store/**"]
          deny:
            - { pkg: "go.etcd.io/bbolt", desc: "use the store" }
