PYTHON ?= python3
BIN := .venv/bin
UV := $(BIN)/uv

.PHONY: install run test lint proto lock concept-vectors bench gpu-check

install: .venv/.installed

$(UV):
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet uv

.venv/.installed: requirements.txt pyproject.toml | $(UV)
	$(UV) pip install --python $(BIN)/python --compile-bytecode --requirement requirements.txt --editable .
	touch $@

lock: | $(UV)
	$(UV) pip compile pyproject.toml --group dev --universal --python-version 3.11 --quiet \
		--no-annotate --custom-compile-command "make lock" --output-file requirements.txt

PROTOC = $(BIN)/python -m grpc_tools.protoc -I proto proto/rushes/v1/*.proto \
	--plugin=$(BIN)/protoc-gen-mypy --plugin=$(BIN)/protoc-gen-mypy_grpc \
	--python_out=$(1) --grpc_python_out=$(1) --mypy_out=quiet:$(1) --mypy_grpc_out=quiet,only_sync:$(1)

proto: install
	$(call PROTOC,libs)

concept-vectors: install
	$(BIN)/python -m rushes.retrieve.prompts

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/buf lint proto
	rm -rf build/generated && mkdir -p build/generated
	$(call PROTOC,build/generated)
	diff -r -x __init__.py -x __pycache__ build/generated/rushes/v1 libs/rushes/v1

bench: install
	$(BIN)/python -m benchmarks --data "$(DATA)" $(ONLY)

test: install
	$(BIN)/pytest $(ONLY)
