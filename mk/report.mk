# Measuring the cores, and reporting on them: docs/measuring.md.

RUNS ?= 1000
KEYGEN_RUNS ?= 100
MINUTES ?=
REPORT ?= build/report

.PHONY: open-synth bench measure report performance-docs

open-synth: $(PYTHON_READY) $(TOOLS_READY)
	@$(PYTHON) -m falcon_hls.cli.synth $(DEVICE_OPTIONS) --core $(CORES)

bench: $(PYTHON_READY) $(TOOLS_READY) ## cycles and profiles in Verilator; takes RUNS, KEYGEN_RUNS, MINUTES; resumes
	@$(FALCON_HLS) bench --backend rtl $(DEVICE_OPTIONS) --core $(CORES) --jobs $(JOBS) \
	  --runs $(RUNS) --keygen-runs $(KEYGEN_RUNS) $(addprefix --minutes ,$(MINUTES)) $(BENCH_ARGS)

measure: ## synth and bench, for all cores and both presets
	@$(MAKE) --no-print-directory open-synth bench PRESET=default CORES='$(CORES_OR_ALL)'
	@$(MAKE) --no-print-directory open-synth bench PRESET=small CORES='$(CORES_OR_ALL)'

report: $(DEV_READY) ## all figures so far, in the terminal and in build/report/report.html
	@$(FALCON_HLS) report --core $(CORES_OR_ALL) --out "$(REPORT)"

performance-docs: $(DEV_READY) ## put the figures into docs/performance.md and the README
	@$(PYTHON) -m falcon_hls.report.publish
