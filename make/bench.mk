# Benchmarks.

.PHONY: bench bench-runtime bench-arm

# One after the other, whatever -j is, so that neither disturbs the other's times.
bench: $(BUILD)/tosacheck
	@$(MAKE) --no-print-directory -j1 --keep-going bench-runtime bench-growth bench-dfloat11 bench-arm

# oneDNN is optional, so its adapter is compiled afresh once we have tried to install it.
HAS_ONEDNN = $(CC) $(CPPFLAGS) -E -include dnnl.h -x c /dev/null >/dev/null 2>&1
$(BUILD)/bench: $(call objects_of,$(filter-out bench/onednn.c bench/dfloat11/%,$(BENCH_SOURCES))) \
		$(LIBRARY) FORCE
	@$(MAKE) --no-print-directory deps-bench || true
	$(call say,link)$(CC) $(COMPILE_FLAGS) $(LDFLAGS) -o $@ bench/onednn.c $(filter %.o %.a,$^) \
		$(LDLIBS) $$($(HAS_ONEDNN) && echo -ldnnl)

.PHONY: bench-operators bench-networks bench-growth
bench-runtime:
	@$(MAKE) --no-print-directory -j1 --keep-going bench-operators $(if $(CASES),bench-networks)

bench-operators: $(BUILD)/bench
	@$< $(BACKEND:%=--backend=%) $(BENCH_FLAGS)

ARM_MODEL ?= $(ARM_TOOLS)/programs/tosa_reference_model
CAFFE2_PYTHON ?= $(CAFFE2_TOOLS)/bin/python
bench-networks: $(BUILD)/tosacheck $(BUILD)/bench | deps-python
	@python3 bench/networks.py --program $< --bench $(BUILD)/bench $(BACKEND:%=--backend=%) \
		--arm $(call quote,$(ARM_MODEL)) --caffe2 $(call quote,$(CAFFE2_PYTHON)) \
		$(filter --unchecked,$(BENCH_FLAGS)) $(CASES)

bench-growth: $(BUILD)/tosacheck | deps-python
	@python3 bench/growth.py --program $<

# libzstd is optional, like oneDNN.
.PHONY: bench-dfloat11
HAS_ZSTD = $(CC) $(CPPFLAGS) -E -include zstd.h -x c /dev/null >/dev/null 2>&1
bench-dfloat11: bench/dfloat11/main.c $(LIBRARY)
	@$(MAKE) --no-print-directory deps-bench || true
	$(call say,link)$(CC) $(COMPILE_FLAGS) $(LDFLAGS) -o $(BUILD)/$@ $^ $(LDLIBS) \
		$$($(HAS_ZSTD) && echo -lzstd)
	@$(BUILD)/$@

bench-arm: $(BUILD)/tosacheck
	@if $(MAKE) --no-print-directory -s arm-tools; then \
		$(ARM_PYTHON) bench/vectors.py --program $<; missed=$$?; \
		$(ARM_PYTHON) bench/reference.py --program $< \
			--arm $(ARM_TOOLS)/programs/tosa_reference_model && exit $$missed; \
	else \
		echo "Arm's tosa-tools cannot be installed here, so nothing is timed beside them."; \
	fi
