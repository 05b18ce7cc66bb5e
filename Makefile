PYTHON ?= python3
# The peers need Python 3.12 or later.
PEER_PYTHON ?= $(shell for python in $(PYTHON) python3.12 python3.13 ~/.pyenv/versions/3.1[2-9]*/bin/python; \
	do $$python -c 'import sys; sys.exit(sys.version_info < (3, 12))' 2>/dev/null && break; \
	python=python3.12; done; echo $$python)
# Any Python that has the gpu and dev extras and fastersom will do.
GPU_PYTHON ?= .peers/gpu/bin/python
BIN := .venv/bin
ESOM := $(CURDIR)/$(BIN)/esom

.PHONY: demo test test-long lowest lint bench gpu samples gallery reference clean

demo: .venv/installed  ## Run the main job on the sample data, into demo/
	mkdir -p demo
	$(ESOM) normalize sample_data/data.lrn -o demo/z.lrn --method robust
	$(ESOM) train demo/z.lrn -o demo/map
	$(ESOM) umatrix demo/map.wts --bm demo/map.bm --cls sample_data/data.cls --tiled -o demo/map.png
	$(ESOM) normalize sample_data/new.lrn --like demo/z.lrn -o demo/new.z.lrn
	$(ESOM) project demo/map.wts demo/new.z.lrn -o demo/new.bm
	$(ESOM) mask demo/map.wts --bm demo/map.bm --cls sample_data/data.cls -o demo/mask.cls
	$(ESOM) classify demo/new.bm --mask demo/mask.cls -o demo/new.cls
	@echo "The map is in demo/map.png."

test: .venv/installed-dev
	$(BIN)/pytest -n auto --dist worksteal -m 'not long'

test-long: .venv/installed-dev  ## The statistical runs, and the explorer in Firefox
	$(BIN)/pytest -n auto --dist worksteal -m long

lowest: .lowest/installed  ## The main job, on the oldest releases that pyproject.toml allows
	NUMBA_CACHE_DIR=.lowest/compiled .lowest/bin/pytest tests/test_main_job.py

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npx --yes @biomejs/biome@2.6.12 ci --error-on-warnings

bench: .venv/installed .peers/installed  ## Time training beside the peers; see docs/benchmarks.md
	env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE $(BIN)/python -m benchmarks.training --peers .peers/bin/python $(ARGS)

gpu: $(if $(filter .peers/%,$(GPU_PYTHON)),.peers/gpu/installed)  ## Test and time on a GPU; see docs/gpu.md
	$(GPU_PYTHON) -c 'from esom.kernels.devices import check_device; check_device("cuda")'
	$(GPU_PYTHON) -m pytest tests/cuda
	$(GPU_PYTHON) -m benchmarks.gpu $(ARGS)

samples: .venv/installed
	$(BIN)/python sample_data/make.py
	$(BIN)/python sample_data/studies.py

gallery: .venv/installed-dev
	$(BIN)/python docs/gallery/build.py

reference: .venv/installed
	$(BIN)/python docs/commands.py > docs/commands.md

clean:
	rm -rf .venv .lowest .peers demo

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@

.lowest/installed: pyproject.toml
	$(PYTHON) -m venv --clear .lowest
	.lowest/bin/python -m pip install --quiet pytest hypothesis \
		$$(sed -n '/^dependencies/,/^]/s/ *"\(.*\)>=\(.*\)",/\1==\2/p' $<)
	touch $@

.peers/gpu/installed: pyproject.toml
	$(PEER_PYTHON) -m venv .peers/gpu
	$(GPU_PYTHON) -m pip install --quiet --editable '.[gpu,dev]' $(shell grep fastersom benchmarks/peers.txt)
	touch $@

.peers/installed: benchmarks/peers.txt
	$(PEER_PYTHON) -m venv .peers
	.peers/bin/python -m pip install --quiet numpy setuptools wheel  # somoclu builds with them
	CUDAHOME=/nonexistent .peers/bin/python -m pip install --quiet --no-build-isolation -r $<
	touch $@
