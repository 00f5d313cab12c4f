# The open flow's Verilog, and the tests of the hardware and the drivers around the cores.

.PHONY: open-rtl test-bus test-board test-c-driver test-security

# 3.0.1 has the fault of the boards' images: it keeps the previous overlay's description.
PYNQ_VERSION ?= 3.0.1 4.0.0
$(call require_words,PYNQ_VERSION)
PYNQ_PACKAGES = $(PYNQ_VERSION:%=build/pynq-%)
VITIS_VERILOG = $(CURDIR)/build/vitis/$(PRESET)/{core}/project/solution1/syn/verilog
RTL_PYTEST = FALCON_HLS_VERILOG=$(call quote,$(or $(VERILOG),$(if $(filter vitis,$(FLOW)),$(VITIS_VERILOG)))) \
  $(PYTHON) -m pytest -m '' -n $(JOBS) --preset $(PRESET) $(PYTEST_ARGS)

open-rtl: $(PYTHON_READY) $(TOOLS_READY)
	@$(FALCON_HLS) rtl $(DESIGN_OPTIONS) --core $(CORES)

test-bus: $(DEV_READY) $(TOOLS_READY) ## cocotb tests of each core's buses; FLOW=vitis or VERILOG=folder for other Verilog
	$(RTL_PYTEST) $(CORES:%='tests/rtl/test_bus.py::test_bus_behaviour[%]')

test-security: $(DEV_READY) $(TOOLS_READY) ## timing and wiping tests on the Verilog, at full length
	$(RTL_PYTEST) tests/rtl/test_timing.py tests/rtl/test_wiping.py \
	  tests/rtl/test_registers.py tests/rtl/test_sign_cycles.py tests/rtl/test_batch_cycles.py -rP

test-c-driver: $(DEV_READY) $(TOOLS_READY) ## the C driver on all known answers
	$(RTL_PYTEST) tests/rtl/test_c_driver.py

# pynq pins old releases of numpy and others, so it gets a folder of its own.
build/pynq-%: | $(PYTHON_READY)
	rm -rf $@.partial
	$(PYTHON) -m pip install --quiet --disable-pip-version-check --no-warn-conflicts --no-compile \
	  --target $@.partial pynq==$* 'pycparser<3'
	mv $@.partial $@

test-board: $(PYNQ_PACKAGES) $(DEV_READY) $(TOOLS_READY) ## the board backend on real pynq and Verilated cores; ALL=1 for all known answers
	printf '%s\n' $(PYNQ_PACKAGES) | xargs -P $(JOBS) -I {} env PYTHONPATH={} $(PYTHON) -m pytest \
	  tests/board $(if $(ALL),-m '') --preset $(PRESET) $(PYTEST_ARGS)

test: test-board
