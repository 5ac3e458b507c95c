# `make demo` and `make test` each work alone on a fresh Debian 12 or 13.
CACHE := $(or $(WARDPHONE_CACHE_DIR),$(or $(XDG_CACHE_HOME),$(HOME)/.cache)/wardphone)
UV := $(CACHE)/uv/bin/uv
BIN := .venv/bin
APT := sh appliance/apt-install.sh
LLAMA := $(shell sed -n 's/^llama-cpp-python==\([^ ]*\).*/\1/p' requirements.lock)
# These place calls in real time, so they get the machine to themselves.
IN_REAL_TIME := tests/appliance tests/deploy tests/lab tests/pbx tests/admin/test_live_appliance.py \
	tests/evaluation/test_command.py tests/fhir/test_spoken.py
DATA ?= ../shared/data

.PHONY: demo setup test deploy-test quick lint bench lock

demo: setup
	$(BIN)/wardphone demo

setup: .venv/installed
	$(BIN)/wardphone setup

test: setup lint
	-@$(APT) baresip-core chromium debootstrap fonts-dejavu-core git iproute2 nftables strace systemd
	-@tests/pbx/install-asterisk $(CACHE)/asterisk
	-@tests/fhir/install $(CACHE)/medplum
	$(BIN)/pytest -n 2 --dist loadfile $(addprefix --ignore=,$(IN_REAL_TIME))
	$(BIN)/pytest $(IN_REAL_TIME)

deploy-test: setup
	@$(APT) debootstrap iproute2 openssh-client systemd-container
	@tests/pbx/install-asterisk $(CACHE)/asterisk
	CI=true $(BIN)/pytest -xsv tests/deploy/on_a_box.py

quick: .venv/installed
	$(BIN)/pytest -q -n 2 -m "not slow"

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	PATH="$(CURDIR)/$(BIN):$$PATH" LC_ALL=C.UTF-8 ansible-lint -qq --offline --profile production --project-dir ansible ansible </dev/null

bench: setup
	$(BIN)/python -m benchmarks.turn_taking $(DATA)

lock: .venv/installed
	$(UV) pip compile -q --universal --python-version 3.11 --generate-hashes --no-header --no-annotate \
		pyproject.toml --extra systemd --group dev -o requirements.lock

.venv/installed: requirements.lock pyproject.toml
	@echo "Installing a compiler and Python from Debian, uv into $(CACHE), and Python packages into .venv."
	@echo "The first time, llama.cpp compiles for 3 to 10 minutes. After an interruption, run this again."
	@$(APT) build-essential ca-certificates libsystemd-dev pkg-config python3-dev python3-venv
	@test -x $(UV) || { /usr/bin/python3 -m venv $(CACHE)/uv && $(CACHE)/uv/bin/pip install -q uv; }
	@test -x $(BIN)/python || $(UV) venv --python /usr/bin/python3 .venv
	@# uv compiles again whenever an index's answer has aged, so keep the built wheel ourselves.
	@ls $(CACHE)/wheels/llama_cpp_python-$(LLAMA)-*.whl >/dev/null 2>&1 || \
		sed -n '/^llama-cpp-python==/,/[^\\]$$/p' requirements.lock | \
		CMAKE_ARGS=-DLLAVA_BUILD=OFF CMAKE_BUILD_PARALLEL_LEVEL=$$(nproc) \
		$(CACHE)/uv/bin/pip wheel --no-deps --wheel-dir $(CACHE)/wheels -r /dev/stdin
	$(UV) pip install -p .venv -q --no-deps --no-index --find-links $(CACHE)/wheels llama-cpp-python==$(LLAMA)
	$(UV) pip sync -p .venv requirements.lock
	$(UV) pip install -p .venv -q --no-deps -e .
	@touch $@
