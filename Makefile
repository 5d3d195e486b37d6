# Each target makes the environment that it needs.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test test-lowest lint bench studies gallery reference validation

run: .venv/.run
	$(BIN)/python run_sim.py scenarios/deploy_order.yaml $(ARGS)

test: .venv/.dev
	$(BIN)/python -m pytest -q -n auto --maxprocesses 4 --dist worksteal $(ARGS)

# The oldest versions that pyproject.toml allows. Not all of them have wheels for a later Python than 3.11.
LOWEST ?= .venv-lowest
test-lowest: $(LOWEST)/.ready
	$(LOWEST)/bin/python -m pytest -q $(ARGS)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.dev .venv-peer/.ready
	$(BIN)/python -m benchmarks.throughput --peer-python .venv-peer/bin/python --threads 2 $(ARGS)
	for part in lifelike features components scenarios scale gym_steps calibration waiting; do \
	  $(BIN)/python -m benchmarks.$$part || exit; done

studies: .venv/.dev
	$(BIN)/python -m tools.studies $(ARGS)

gallery: .venv/.dev
	$(BIN)/python -m tools.studies --gallery $(ARGS)

validation: .venv/.dev
	$(BIN)/python -m tools.validation $(ARGS)

reference: .venv/.run
	$(BIN)/python -m tools.reference

.venv/.run: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -e .
	touch $@

.venv/.dev: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -e '.[dev]'
	touch $@ .venv/.run

$(LOWEST)/.ready: pyproject.toml
	$(PYTHON) -m venv --clear $(LOWEST)
	$(LOWEST)/bin/pip install -q uv
	$(LOWEST)/bin/uv pip install -q --python $(LOWEST)/bin/python --resolution lowest-direct \
	  -r pyproject.toml --extra test
	touch $@

.venv-peer/.ready:
	$(PYTHON) -m venv .venv-peer
	.venv-peer/bin/pip install -q sardine-rec==1.0.8
	touch $@
