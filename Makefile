PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PIP := $(BIN)/pip install --quiet
PYTEST := $(BIN)/pytest --maxprocesses 4 --dist worksteal
# Quick tests often wait for a screen or a child process, so one more worker than cores pays.
WORKERS ?= $(shell expr $$(getconf _NPROCESSORS_ONLN) + 1)
HAS_GPU := nvidia-smi --list-gpus >/dev/null 2>&1
CPU_TORCH := https://download.pytorch.org/whl/cpu
RUNNABLE := $(VENV)/.installed
TESTABLE := $(VENV)/.installed-dev

.PHONY: run test test-slow lint install

run: $(RUNNABLE)
	$(BIN)/wvtui

test: $(TESTABLE)
	$(PYTEST) --numprocesses $(WORKERS) -m "not slow"

test-slow: $(TESTABLE)
	$(PYTEST) --numprocesses logical -m slow --timeout 3600

lint: $(TESTABLE)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: $(RUNNABLE)

$(RUNNABLE): PROJECT := .
$(TESTABLE): PROJECT := .[dev]
$(RUNNABLE) $(TESTABLE): pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv $(VENV)
	@$(HAS_GPU) || $(BIN)/pip show --quiet torch 2>/dev/null \
	  || { echo "No NVIDIA GPU found: trying for the small CPU build of torch."; \
	       $(PIP) 'torch==2.13.0+cpu' 2>/dev/null; } \
	  || $(PIP) --retries 1 --extra-index-url $(CPU_TORCH) 'torch==2.13.0+cpu' 2>/dev/null \
	  || echo "No CPU build is on offer: taking the ordinary torch, up to several GB."
	$(PIP) --editable '$(PROJECT)'
	touch $(RUNNABLE) $@
