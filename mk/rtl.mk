# The open flow's Verilog, and the long tests of the hardware around the cores.

.PHONY: open-rtl

open-rtl: $(PYTHON_READY) $(TOOLS_READY)
	@$(PYTHON) -m falcon_hls.verilog --preset $(PRESET) $(if $(CLOCK_MHZ),--clock-mhz $(CLOCK_MHZ)) $(CORES)
