# The long checks of the binary64 arithmetic.

.PHONY: prove

prove: $(DEV_READY) $(TOOLS_READY) ## prove the binary64 adders and conversions; test all on 10 million operands
	$(PYTHON) -m pytest -n $(JOBS) -m "" tests/arithmetic $(PYTEST_ARGS)
