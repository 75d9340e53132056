# TEST_SUITE and KARPENTER_CORE_DIR reach the rig through the environment.
RIG := node bin/rig.js

# FOCUS and SKIP are regular expressions: neither make nor the shell may expand them.
unexport PROVIDER FOCUS SKIP
export RIG_PROVIDER := $(value PROVIDER)
export RIG_FOCUS := $(value FOCUS)
export RIG_SKIP := $(value SKIP)

.PHONY: e2e test test-all mutants bench setup lint generate

e2e: setup
	@$(RIG) run $${RIG_PROVIDER:+--provider "$$RIG_PROVIDER"} $${RIG_FOCUS:+--focus "$$RIG_FOCUS"} $${RIG_SKIP:+--skip "$$RIG_SKIP"}

test: setup lint
	node --import tsx scripts/go.ts test -vet=off ./...
	npx vitest run --project unit --project engine --maxWorkers 2
	$(LIVE_PREFIX) npx vitest run --project live --maxWorkers 2

test-all: test
	node --import tsx scripts/newest-pulumi.ts
	node --import tsx scripts/prepare-slow-tests.ts
	$(LIVE_PREFIX) npx vitest run --project slow --maxWorkers 2

mutants: setup
	@node --import tsx scripts/mutants.ts $(if $(QUICK),--skip-specs-alone) $(ONLY)

bench: setup
	@node --import tsx bench/prepare.ts $(if $(ROUNDS),--rounds=$(ROUNDS)) $(ONLY)
	@.ci/isolated node --import tsx bench/index.ts $(if $(ROUNDS),--rounds=$(ROUNDS)) $(ONLY)

lint: node_modules/.package-lock.json
	npx prettier --check --log-level warn .
	npx eslint .
	npx tsc
	@unformatted=$$(gofmt -l go) && test -z "$$unformatted" || { echo "gofmt would change: $$unformatted"; exit 1; }
	node --import tsx scripts/go.ts vet ./...

generate: node_modules/.package-lock.json
	node --import tsx scripts/go.ts generate ./...
	node --import tsx scripts/steps-schema.ts

setup: node_modules/.package-lock.json
	@$(RIG) setup

# The Kubernetes SDK's install script would download a plugin into the user's own Pulumi folder.
node_modules/.package-lock.json: package-lock.json
	npm ci --ignore-scripts
