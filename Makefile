SUPPORTED := -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 14))'
PYTHON ?= $(shell for name in python3 python3.13 python3.12 python3.11 python; do \
	$$name $(SUPPORTED) 2>/dev/null && echo $$name && break; done)
BIN := .venv/bin
# sqlfluff parses the project before it loads dbt's plugins, and our macros need ours.
SQLFLUFF := $(BIN)/python -c 'import dbt_survhouse, sqlfluff.cli.commands as sqlfluff; sqlfluff.cli()'
DEMO := demo
DATASETS := $(patsubst models/staging/%/sources.yml,%,$(wildcard models/staging/*/sources.yml))

.PHONY: setup demo test lint wheel-test

setup: .venv/.setup

demo: export SURVHOUSE_HOME = $(DEMO)/warehouse
demo: .venv/.setup
	$(BIN)/survhouse synth eicu --stays 10000 --out $(DEMO)/raw
	$(BIN)/survhouse run eicu --raw $(DEMO)/raw --out $(DEMO)/tensors --set outcome=death_or_discharge
	$(BIN)/survhouse train $(DEMO)/tensors --out $(DEMO)/blend
	$(BIN)/survhouse train $(DEMO)/tensors --model cox --out $(DEMO)/cox
	$(BIN)/survhouse evaluate $(DEMO)/tensors $(DEMO)/blend/predictions.npz $(DEMO)/cox/predictions.npz \
		--by sex --out $(DEMO)/scores
	$(BIN)/survhouse report $(DEMO)/tensors --scores $(DEMO)/scores --out $(DEMO)/report/report.html

test: .venv/.develop
	$(BIN)/pytest -q -n 2 --dist loadfile --no-loadscope-reorder

lint: export SURVHOUSE_HOME = target/lint
lint: .venv/.develop
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	SURVHOUSE_SETTINGS='{"treatments": true, "scores": true}' $(SQLFLUFF) lint $(filter-out models/staging,$(wildcard models/*))
	for name in $(DATASETS); do \
		SURVHOUSE_SETTINGS='{"max_horizon_hours": 48}' DBT_TARGET=$$name $(SQLFLUFF) lint models/staging/$$name || exit; \
	done

# Installs a wheel in a new environment, with no extras, and runs it outside the clone.
wheel-test: .venv/.setup
	set -e; here=$$PWD; away=$$(mktemp -d); trap 'rm -rf "$$away"' EXIT; \
	$(BIN)/pip wheel -q --no-deps -w "$$away" .; cd "$$away"; \
	"$$here/$(BIN)/python" -m venv env; env/bin/pip install -q -c "$$here/constraints.txt" survhouse-*.whl; \
	unset SURVHOUSE_HOME; env/bin/survhouse synth mcmed --stays 200 --out raw; \
	env/bin/survhouse run mcmed --raw raw --out tensors; test -f tensors/x_train_mcmed.npy; \
	env/bin/survhouse init study; mv study moved; cd moved; ../env/bin/dbt seed --target mcmed --quiet

.venv/.setup: pyproject.toml constraints.txt
	@$(or $(PYTHON),false) $(SUPPORTED) || { \
		echo "survhouse needs Python 3.11, 3.12 or 3.13. Install one, or name it: make PYTHON=/path/to/python"; exit 1; }
	$(PYTHON) -m venv $$($(BIN)/python $(SUPPORTED) 2>/dev/null || echo --clear) .venv
	$(BIN)/pip install -q -c constraints.txt -e '.[models]'
	touch $@

.venv/.develop: .venv/.setup
	$(BIN)/pip install -q -c constraints.txt -e '.[models,radiology,spark,dev]'
	$(BIN)/pip install -q --upgrade --no-warn-conflicts --target .venv/duckdb1 duckdb==1.4.5 # the tests open warehouses with it
	touch $@
