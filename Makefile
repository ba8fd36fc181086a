# Each target does its own set-up, and only those that run a real kubelet need root.

CARGO ?= cargo
JOBS ?= 4
WITH_GO := scripts/with-go.sh
# The Go test programs do little work, and their libraries compile sooner without optimisation.
export GOFLAGS += '-gcflags=all=-N -l -dwarf=false'
TOOL := scripts/tool.sh
KIND_CLUSTER ?= fauxlet
NEXTEST := $(TOOL) cargo-nextest nextest run --workspace --locked
# `make demo` and `make run` build in minutes less this way. A large fleet wants PROFILE=release.
PROFILE ?= dev
FAUXLET = $(CARGO) run --profile $(PROFILE) --locked --
PYTHON := target/python
PYTHON_SOURCES := e2e/openapi scripts
FUZZ_SECONDS ?= 300
# Without one, `make test` says that it skips the dashboard's test.
export CHROMEDRIVER ?= $(shell command -v chromedriver)
SHELL_SCRIPTS = .ci/run $(shell find . -name target -prune -o -name node_modules -prune -o -name '*.sh' -print)

.PHONY: help build dist fuzz demo run test check long interop openapi record catalog test-programs kind kubeadm search bench soak

help: ## list the targets
	@awk -F ':.*## ' '/^[a-z]+:.*## / { printf "make %-9s %s\n", $$1, $$2 }' Makefile

build: ## build target/release/fauxlet
	$(CARGO) build --release --locked

dist: build ## pack it, with the manual, into an archive in target/dist
	rm -rf target/dist
	scripts/dist.sh target/release/fauxlet target/dist

demo: ## run GPU pods, reboot their node, and tell what happened
	@$(FAUXLET) test --verbose scenarios/demo.yaml

run: ## start a control plane with fake GPU nodes; ARGS passes flags to `fauxlet up`
	@$(FAUXLET) up $(ARGS)

kind: PROFILE = release
kind: build ## create a kind cluster and join a fleet to it; ARGS passes flags to `fauxlet run`; needs Docker, kind and kubectl
	deploy/kind/create.sh $(KIND_CLUSTER)
	@$(FAUXLET) prepare --context kind-$(KIND_CLUSTER)
	@$(FAUXLET) run --context kind-$(KIND_CLUSTER) $(ARGS)

# Each test starts a control plane, which spends less time on garbage this way.
test: export GOGC ?= 300
test: test-programs ## run the tests; ARGS passes a filter to cargo-nextest
	$(NEXTEST) $(ARGS) $(if $(CHROMEDRIVER),,-E 'not test(dashboard::)')
	$(CARGO) test --workspace --locked --doc
	$(if $(CHROMEDRIVER),,@echo "SKIPPED: the dashboard's test, which needs chromium and chromedriver on the PATH")

check: $(PYTHON)/installed dashboard/node_modules ## check formatting and run the linters; needs clippy, rustfmt, shellcheck, Python and npm
	$(CARGO) fmt --all --check
	$(CARGO) clippy --workspace --all-targets --features fauxlet-fuzz/targets --locked -- -D warnings
	RUSTDOCFLAGS=-Dwarnings $(CARGO) doc --workspace --lib --no-deps --document-private-items --locked
	$(WITH_GO) gofmt -d e2e/go
	test -z "$$($(WITH_GO) gofmt -l e2e/go)"
	$(WITH_GO) go -C e2e/go vet ./...
	shellcheck $(SHELL_SCRIPTS)
	$(PYTHON)/bin/ruff format --no-cache --check $(PYTHON_SOURCES)
	$(PYTHON)/bin/ruff check --no-cache $(PYTHON_SOURCES)
	$(PYTHON)/bin/mypy --strict --cache-dir $(PYTHON)/mypy $(PYTHON_SOURCES)
	$(PYTHON)/bin/python scripts/check_layers.py
	$(PYTHON)/bin/python -B scripts/check_circles.py
	$(PYTHON)/bin/python scripts/check_schemas.py
	npm --prefix dashboard run --silent check
	$(TOOL) helm lint --strict --quiet deploy/chart
	$(TOOL) actionlint .github/workflows/*.yml

fuzz: ## fuzz each parser for FUZZ_SECONDS, or those named in ARGS; needs a C++ compiler
	RUSTC_WORKSPACE_WRAPPER="$(CURDIR)/fuzz/instrument.sh" \
	  $(CARGO) build --workspace --bin fauxlet-fuzz --features fauxlet-fuzz/libfuzzer --locked
	fuzz/run.sh $(FUZZ_SECONDS) $(ARGS)

long: test-programs ## run the tests that take minutes each: events at scale, a whole search, and kills of `up`
	$(NEXTEST) --run-ignored only --test-threads 1 long::$(ARGS)

interop: test-programs ## test against third-party programs, named in environment variables
	$(NEXTEST) --run-ignored only interop::$(ARGS)

openapi: test-programs $(PYTHON)/installed ## hold the HTTP API to its OpenAPI description with schemathesis; needs Python
	e2e/openapi/run.sh $(ARGS)

kubeadm: test-programs ## test beside a real kubelet, on a control plane that kubeadm set up; needs root
	$(CARGO) test --locked -p fauxlet-e2e --test kubeadm -- --ignored --nocapture

record: test-programs ## record what a real kubelet does, for the conformance tests
	$(WITH_GO) $(CARGO) run --locked -p fauxlet-e2e --bin record -- $(ARGS)

catalog: ## run every scenario in scenarios/, JOBS cases at once
	@$(FAUXLET) test scenarios/ --jobs $(JOBS) $(ARGS)

search: PROFILE = release
search: build test-programs ## hold `fauxlet explore` to known bugs, for hours; ARGS names the searches
	OPERATOR="$(CURDIR)/target/debug/go/operator" python3 scripts/search.py target/release/fauxlet $(ARGS)

bench: ## measure fauxlet beside KWOK (KWOK_BIN) and a bare client; Linux only
	$(CARGO) build --release --locked --workspace --bins
	target/release/bench $(ARGS)

soak: ## churn pods under random faults for 20 minutes, and look for leaks; Linux only
	$(CARGO) build --release --locked --workspace --bins
	target/release/soak $(ARGS)

# Built with the tests, the programs that they run share their features, so nothing is compiled twice.
test-programs:
	$(CARGO) build --workspace --bins --tests --locked
	$(WITH_GO) go -C e2e/go build -buildvcs=false -o "$(abspath $(or $(CARGO_TARGET_DIR),target))/debug/go/" ./cmd/...

$(PYTHON)/installed: e2e/openapi/requirements.txt
	python3 -m venv $(PYTHON)
	$(PYTHON)/bin/pip install --quiet --requirement $<
	touch $@

dashboard/node_modules: dashboard/package-lock.json
	npm --prefix dashboard ci --ignore-scripts --no-audit --no-fund
	touch $@
