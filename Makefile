PYTHON ?= python3
CORES ?= all
export PATH := $(CURDIR)/.venv/bin:$(PATH)

.PHONY: install demo test test-slow lint format benchmarks

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	test -x .venv/bin/python || $(PYTHON) -m venv .venv
	.venv/bin/pip install --quiet -c constraints.txt -e '.[workflow,parsers,llm,serve,slurm,dev]'
	touch $@

# The linter of the report's script, and its accessibility checker. Users need neither.
node_modules/.package-lock.json: package-lock.json
	npm ci --silent

demo: install
	.venv/bin/snakemake --cores $(CORES) --configfile configs/demo.yaml --quiet rules
	@echo; echo "Table 2 of the demo. Its corpora are synthetic."; echo
	@.venv/bin/python -c "import pandas; print(pandas.read_csv('results/demo/table2.csv').iloc[:, :7].round(2).to_string(index=False))"
	@echo; echo "The tables are in results/demo/, and the figures in results/demo/figures/."

test: install
	.venv/bin/pytest --ignore tests/slow --numprocesses 2 --dist worksteal

test-slow: install node_modules/.package-lock.json
	.venv/bin/pytest tests/slow --numprocesses 2 --dist loadgroup --durations 10

lint: install node_modules/.package-lock.json
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/snakefmt --check Snakefile rules
	.venv/bin/mypy
	.venv/bin/lint-imports
	node_modules/.bin/biome ci --error-on-warnings

format: install node_modules/.package-lock.json
	.venv/bin/ruff format .
	.venv/bin/snakefmt Snakefile rules
	node_modules/.bin/biome check --write

# make benchmarks UD_DIR=... [ONLY="ted reading"]
benchmarks: install
	.venv/bin/pip install --quiet -c constraints.txt -e '.[benchmarks]'
	.venv/bin/python -m benchmarks $(UD_DIR) $(ONLY)
