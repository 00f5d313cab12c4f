# Measuring the cores, and reporting on them: docs/measuring.md.

RUNS ?= 1000
KEYGEN_RUNS ?= 100
MINUTES ?=
REPORT ?= build/report
SWEEP ?=
BOARD_OPTION = $(if $(BOARD),--board '$(BOARD)')
REPORT_READY := .venv/.ready-report
NOTEBOOKS_READY := .venv/.ready-notebooks

.PHONY: open-synth bench measure report sweep performance-docs notebooks notebook-outputs

$(REPORT_READY): $(PYTHON_READY)
	@scripts/setup_python.sh report
	@touch $@

$(NOTEBOOKS_READY): $(PYTHON_READY)
	@scripts/setup_python.sh report notebooks
	@touch $@

open-synth: $(PYTHON_READY) $(TOOLS_READY)
	@$(FALCON_HLS) synth $(DESIGN_OPTIONS) $(BOARD_OPTION) --core $(CORES)

bench: $(PYTHON_READY) $(TOOLS_READY) ## cycles and profiles in Verilator; takes RUNS, KEYGEN_RUNS, MINUTES; resumes
	@$(FALCON_HLS) bench --backend rtl $(DEVICE_OPTIONS) --core $(CORES) --jobs $(JOBS) \
	  --runs $(RUNS) --keygen-runs $(KEYGEN_RUNS) $(addprefix --minutes ,$(MINUTES)) $(BENCH_ARGS)

LARGE_CORES = $(filter sign_batch verify,$(call names_of,$(CORES_OR_ALL)))

measure: ## synth and bench, for all cores and presets
	@$(MAKE) --no-print-directory open-synth bench PRESET=default CORES='$(CORES_OR_ALL)'
	@$(MAKE) --no-print-directory open-synth bench PRESET=small CORES='$(CORES_OR_ALL)'
	@$(if $(LARGE_CORES),$(MAKE) --no-print-directory open-synth bench PRESET=large CORES='$(LARGE_CORES)')
	@$(if $(filter sign_batch,$(LARGE_CORES)),$(MAKE) --no-print-directory open-synth PRESET=default \
	  CORES=sign_batch:tiles=1)

report: $(REPORT_READY) ## your figures beside the shipped ones: a summary, and build/report/report.html
	@$(FALCON_HLS) report --core $(CORES_OR_ALL) $(BOARD_OPTION) --out=$(call quote,$(REPORT))

sweep: $(REPORT_READY) $(TOOLS_READY) ## one CORE over SWEEP="lanes=4,8 clock_mhz=250,300"; writes a CSV and a page to REPORT; resumes
	$(if $(and $(CORE),$(SWEEP)),,$(error as in: make sweep CORE=verify SWEEP="lanes=4,8 clock_mhz=250,300"))
	@$(FALCON_HLS) sweep --core $(CORE) $(DEVICE_OPTIONS) $(BOARD_OPTION) --flow $(FLOW) --jobs $(JOBS) \
	  $(call if_set,RUNS,--runs) $(call if_set,DEGREE,--degree) --out=$(call quote,$(REPORT)) -- $(call quote,$(SWEEP))

performance-docs: $(REPORT_READY) ## put the figures into docs/performance.md and the README
	@$(FALCON_HLS) report --publish

notebooks: $(NOTEBOOKS_READY) $(TOOLS_READY) ## open the notebooks in JupyterLab
	$(PYTHON) -m jupyterlab host/notebooks

notebook-outputs: $(DEV_READY) $(TOOLS_READY) ## run the notebooks on `rtl`, and store their outputs
	$(PYTHON) scripts/run_notebooks.py
