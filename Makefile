PROFILE ?= quick
PYTHON ?= python$(shell cat .python-version)
OUT ?= out/$(PROFILE)
BIN := .venv/bin

.PHONY: reproduce test estimator install

# The report is written even if a method failed, and the failure is then passed on.
reproduce: install
	$(BIN)/netsbi run benchmarks/$(PROFILE).toml --out $(OUT); status=$$?; \
	[ $$status -le 1 ] && $(BIN)/netsbi report $(OUT) && exit $$status

test: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -q --cov --numprocesses 2 --dist worksteal

# Rebuilds the pretrained estimator of `netsbi discover`, in the source tree.
estimator: install
	$(BIN)/python benchmarks/pretrain_library.py

install: .venv/installed

# An environment cannot change its Python, so a new version recreates it.
.venv/pyvenv.cfg: .python-version
	$(PYTHON) -m venv --clear .venv

.venv/installed: .venv/pyvenv.cfg pyproject.toml constraints.txt
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@
