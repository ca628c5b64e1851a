PREFIX  ?= $(HOME)/.local
VERSION ?= $(shell git describe --tags --dirty 2>/dev/null || git log -1 --format=0.0.0-%cd.g%h --date=format:%Y%m%d 2>/dev/null || echo 0.0.0)
# The dashboard is plain HTTP on loopback, so HTTP/2 would only make every process larger.
BUILD   := CGO_ENABLED=0 go build -trimpath -tags nethttpomithttp2 -ldflags '-s -w -X pablo/cmd/cli.version=$(VERSION)'
PROGRAM := bin/pablo
NFPM    := go run github.com/goreleaser/nfpm/v2/cmd/nfpm@v2.46.3

.PHONY: build demo quick test soak fuzz lint bench docs install uninstall dist clean

build:
	$(BUILD) -o '$(PROGRAM)' ./cmd/pablo

demo: build
	bin/pablo demo

# Needs only Go, git and make. The properties are seeded; RAPID_SEED=0 explores. Vetting is lint's job.
test quick: export RAPID_SEED ?= 1
test:
	go test -vet=off ./...

# For the edit loop: the slow suites run only a sample.
quick:
	go test -short -vet=off ./...

# The simulation, at length.
SEEDS ?= 100000
soak:
	go test ./core/engine/simulation -run '^TestSeeds(OfReviewing)?$$' -count 1 -timeout 0 -seeds $(SEEDS)

# Each fuzz target in turn.
FUZZTIME ?= 30s
fuzz:
	@set -e; grep -rHo --include='*_test.go' '^func Fuzz[A-Za-z]*' . | sed 's|/[^/]*:func||' | while read -r package target; do \
	  echo "$$package $$target"; go test "$$package" -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME); \
	done

# Needs golangci-lint 2.
lint:
	go vet -tags realtools ./...
	golangci-lint run ./...

# Some figures are measured against the real gh, which .ci/tools installs.
bench: export PABLO_TOOLS ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/pablo-ci
bench:
	bash .ci/tools && mkdir -p bin
	go test -tags realtools -run '^$$' -bench . -p 1 -timeout 30m ./... >bin/bench.txt; status=$$?; grep -Ev '^(\?|ok|PASS|goos|goarch|pkg|cpu)' bin/bench.txt; exit $$status

docs:
	go run ./cmd/reference >docs/commands.md

install: build
	go run ./cmd/reference man >bin/pablo.1
	install -d '$(DESTDIR)$(PREFIX)/bin' '$(DESTDIR)$(PREFIX)/share/man/man1'
	install -m 755 bin/pablo '$(DESTDIR)$(PREFIX)/bin/pablo'
	install -m 644 bin/pablo.1 '$(DESTDIR)$(PREFIX)/share/man/man1/pablo.1'
	@case ":$$PATH:" in *':$(PREFIX)/bin:'*) ;; *) echo 'Add $(PREFIX)/bin to your PATH.';; esac

uninstall:
	rm -f '$(DESTDIR)$(PREFIX)/bin/pablo' '$(DESTDIR)$(PREFIX)/share/man/man1/pablo.1'

# An archive for each system and processor, and a .deb for each Linux one.
dist:
	rm -rf dist && mkdir -p dist/stage
	go run ./cmd/reference man >dist/stage/pablo.1
	gzip -9nk dist/stage/pablo.1
	cp -R README.md CHANGELOG.md pablo.toml.example docs dist/stage
	set -e; for os in linux darwin; do for arch in amd64 arm64; do \
	  GOOS=$$os GOARCH=$$arch $(BUILD) -o dist/stage/pablo ./cmd/pablo; \
	  tar -C dist/stage -czf dist/pablo_$(VERSION)_$${os}_$$arch.tar.gz pablo pablo.1 README.md CHANGELOG.md pablo.toml.example docs; \
	  if [ $$os = linux ]; then VERSION=$(VERSION) ARCH=$$arch $(NFPM) package -f .ci/deb.yaml -p deb -t dist; fi; \
	done; done
	rm -r dist/stage
	cd dist && { sha256sum pablo_* 2>/dev/null || shasum -a 256 pablo_*; } >SHA256SUMS

clean:
	rm -rf bin dist
