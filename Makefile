PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: install demo test check bench fuzz audit lock

install: $(INSTALLED)

$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[dev,methods]"
	touch $@

demo: install
	$(BIN)/voxtrail demo

test: install
	$(BIN)/python -m pytest --numprocesses 2 --dist loadgroup

# Loading the settings makes a home, which must not be the developer's real one.
check: export VOXTRAIL_HOME := .venv/check-home
check: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python manage.py makemigrations --check --dry-run

bench: install
	$(if $(NAME),,$(error Name a benchmark, as in make bench NAME=turns; see docs/benchmarks.md))
	$(BIN)/python -m benchmarks.$(NAME) $(ARGS)

fuzz: install
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[fuzz]"
	$(BIN)/python -m fuzz $(NAME) $(ARGS)

# Strict, or it would pass when it can look nothing up.
audit: install
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[audit]"
	$(BIN)/pip-audit --strict --disable-pip --no-deps --requirement constraints.txt

# Pins what .venv holds now. Build tags such as +cpu are dropped so that the pins suit any machine.
lock:
	$(BIN)/python -m pip freeze --exclude-editable --exclude en_core_web_sm | sed 's/+[a-z0-9]*$$//' > constraints.txt
