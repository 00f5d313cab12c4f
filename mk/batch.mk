# sign_batch's long tests, in one preset.

.PHONY: test-batch

test-batch: $(DEV_READY) $(TOOLS_READY) ## sign_batch in PRESET: rare paths, batches from 1 to 65,536, the replay of its cycles, and wiping
	$(PYTHON) -m pytest -m '' -n $(JOBS) --preset $(PRESET) -k batch $(PYTEST_ARGS) \
	  tests/cores/test_sign_batch.py tests/rtl/test_batch_cycles.py tests/rtl/test_wiping.py \
	  $(addprefix tests/cores/test_limits.py::,test_signers_item_counts test_sign_batch_signs_every_item_of_a_full_batch)
