# The interpreter that .venv is made from, and arguments for the window, pytest or the benchmarks.
PYTHON ?= python3
ARGS ?=

BIN := .venv/bin
PROTOC := .cache/protoc
UV := .cache/uv
OLDEST := .cache/oldest
MODELS := .cache/models
# The PyTorch that the models are tested with.
TORCH ?= torch==2.13.0
# As pip does for an installed package. It matters where Python is told to write no bytecode.
COMPILE := $(BIN)/python -m compileall -q curator
WINDOWS_TESTS := tests/export tests/cli tests/jobs tests/test_api.py \
	$(addprefix tests/containers/test_,lmdb.py tfrecord.py) \
	$(addprefix tests/document/test_,journal.py locks.py) tests/exchange/test_importing.py \
	$(addprefix tests/gui/test_,opening.py saving.py exporting.py inputs.py)
OLDEST_TESTS := tests/cli tests/containers tests/test_text.py tests/document/test_query.py \
	tests/messages/test_schemas.py tests/layouts/test_images.py tests/exchange/test_importing.py \
	tests/remote/test_web.py $(addprefix tests/gui/test_,opening.py filtering.py)

.PHONY: run test test-models test-windows test-oldest bench lint protos

run: .venv/run.stamp
	@$(BIN)/python .ci/qt_libraries.py
	@$(COMPILE)
	$(BIN)/python -m curator $(ARGS)

test: .venv/test.stamp
	@QT_QPA_PLATFORM=offscreen $(BIN)/python .ci/qt_libraries.py
	@$(COMPILE)
	$(BIN)/python -m pytest -n 2 $(ARGS)

# Real models, in an environment that has the extra. The first run downloads them.
test-models: $(MODELS)/models.stamp
	$(MODELS)/bin/python -m pytest $(or $(ARGS),tests/models)

# Windows Python under Wine. It needs wine and micromamba.
test-windows: $(UV)/uv.stamp
	.ci/windows $(or $(ARGS),$(WINDOWS_TESTS))

# The lowest versions that pyproject.toml allows. Some of them have wheels for Python 3.11 and 3.12 only.
test-oldest: $(OLDEST)/oldest.stamp
	CURATOR_TEST_WITHOUT_TENSORFLOW=1 $(OLDEST)/bin/python -m pytest $(or $(ARGS),$(OLDEST_TESTS))

bench: .venv/test.stamp
	@$(COMPILE)
	$(BIN)/python -m tests.benchmarks $(ARGS)

lint: .venv/test.stamp
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

protos: $(PROTOC)/generator.stamp
	$(PROTOC)/bin/python -m grpc_tools.protoc -Icurator/messages/generated=protos \
		--python_out=. --pyi_out=. protos/*.proto

.venv/run.stamp: pyproject.toml | $(BIN)/pip
	$(BIN)/python -m pip install --disable-pip-version-check -e .
	@touch $@

.venv/test.stamp: pyproject.toml | $(BIN)/pip
	$(BIN)/python -m pip install --disable-pip-version-check -e '.[test]'
	@touch $@ .venv/run.stamp

# Generated code refuses runtimes older than its generator, so the generator is old on purpose.
# It has wheels for Python 3.11 and 3.12 only.
$(PROTOC)/generator.stamp: | $(PROTOC)/bin/pip
	$(PROTOC)/bin/python -m pip install --disable-pip-version-check grpcio-tools==1.62.3 'setuptools<80'
	@touch $@

# The test tools may not raise the lowest versions. Newer Clicks warn of what the lowest Typer imports.
$(OLDEST)/oldest.stamp: pyproject.toml $(UV)/uv.stamp
	$(UV)/bin/uv venv --clear --python $(UV)/bin/python $(OLDEST)
	$(UV)/bin/uv pip install --python $(OLDEST) --resolution lowest-direct --only-binary :all: -r pyproject.toml \
		--extra hdf5 --extra array-record
	$(UV)/bin/uv pip freeze --python $(OLDEST) | grep -Ev '^(click|fsspec)=' > $(OLDEST)/lowest.txt
	$(UV)/bin/uv pip install --python $(OLDEST) --no-deps -e .
	$(UV)/bin/uv pip install --python $(OLDEST) pytest pytest-qt hypothesis psutil werkzeug cryptography \
		webdataset 'datasets>=4' 'click<8.2' -c $(OLDEST)/lowest.txt
	@touch $@

$(MODELS)/models.stamp: pyproject.toml | $(MODELS)/bin/pip
	$(MODELS)/bin/python -m pip install --disable-pip-version-check '$(TORCH)' -e '.[models,cluster]' \
		pytest pytest-qt hypothesis psutil scikit-image
	@touch $@

$(UV)/uv.stamp: | $(UV)/bin/pip
	$(UV)/bin/python -m pip install --disable-pip-version-check uv
	@touch $@

$(BIN)/pip $(PROTOC)/bin/pip $(UV)/bin/pip $(MODELS)/bin/pip: %/bin/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null || { \
		echo "Curator needs Python 3.11 or newer, and $(PYTHON) is older or missing." \
			"Name another with: make $(MAKECMDGOALS) PYTHON=python3.12" >&2; exit 1; }
	@$(PYTHON) -c 'import ensurepip, venv' 2>/dev/null || { \
		echo "$(PYTHON) lacks the venv module. On Debian and Ubuntu, install it with:" \
			"sudo apt-get install $(notdir $(PYTHON))-venv" >&2; exit 1; }
	$(PYTHON) -m venv $*
