VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo unknown)
LDFLAGS := -s -w -X pablo/cmd/cli.version=$(VERSION)

.PHONY: build demo test lint clean

build: ## bin/pablo
	CGO_ENABLED=0 go build -trimpath -ldflags '$(LDFLAGS)' -o bin/pablo ./cmd/pablo

demo: build ## the cockpit on a simulated morning
	bin/pablo demo

test: ## needs only Go, git and make
	go test ./...

lint: ## needs golangci-lint 2
	go vet -tags realtools ./...
	golangci-lint run ./...

clean:
	rm -rf bin dist
