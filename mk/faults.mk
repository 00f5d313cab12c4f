# Fault campaigns at full length. Any test file whose name ends in _faults.py or _flips.py is one.

.PHONY: test-faults

test-faults: $(DEV_READY) $(TOOLS_READY) ## flipped bits, damaged keys, stuck samplers and false alarms; COUNT=… shortens each
	$(PYTHON) -m pytest -m '' -n $(JOBS) -rP $(PYTEST_ARGS) \
	  $(wildcard $(foreach folder,rtl cores,tests/$(folder)/*_faults.py tests/$(folder)/*_flips.py))
