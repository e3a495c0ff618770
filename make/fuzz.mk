# make fuzz  runs each libFuzzer target, or those in TARGET, for SECONDS (600) under ASan and UBSan

.PHONY: fuzz fuzz-seeds fuzzer
FUZZ := $(BUILD)/fuzz
FUZZ_SOURCES := $(wildcard tests/fuzz/*.c)
FUZZ_TARGET_OBJECTS := $(call objects_of,$(filter-out %/fuzzer.c %/collect.c,$(FUZZ_SOURCES)))
SEED_COLLECTORS := $(patsubst tests/%.c,$(FUZZ)/collectors/%, \
	$(filter-out %/test_mil_read.c,$(wildcard tests/test_caffe2_*.c tests/test_mil_*.c)))
ALL_SOURCES += $(FUZZ_SOURCES)

fuzz: fuzzer fuzz-seeds
	@scripts/fuzz $(FUZZ) $(or $(SECONDS),600) $(TARGET)

fuzz-seeds: $(BUILD)/tosacheck $(SEED_COLLECTORS)
	@rm -rf $(FUZZ)/seeds
	@scripts/make-fuzz-seeds $< $(FUZZ)/seeds
	@FUZZ_SEEDS=$(call quote,$(abspath $(FUZZ)/seeds)) TOSACHECK=$(call quote,$(abspath $<)) \
		scripts/run-tests $(SEED_COLLECTORS)

$(SEED_COLLECTORS): $(FUZZ)/collectors/%: $(BUILD)/obj/tests/%.o \
		$(call objects_of,tests/fuzz/collect.c $(TEST_SUPPORT_SOURCES)) $(LIBRARY)
	@mkdir -p $(@D)
	$(call say,link)$(CC) $(CFLAGS) $(LDFLAGS) -Wl,--wrap=lower_model -o $@ $^ $(LDLIBS) \
		$$(pkg-config --libs check)
$(BUILD)/obj/tests/fuzz/collect.o: | deps-test

fuzzer: | deps-fuzz
	@$(MAKE) --no-print-directory BUILD=$(FUZZ) CC=clang SANITIZE=address,undefined,fuzzer-no-link \
		CFLAGS='-O1 -gline-tables-only' $(FUZZ)/libfuzzer

$(BUILD)/libfuzzer: $(BUILD)/obj/tests/fuzz/fuzzer.o $(FUZZ_TARGET_OBJECTS) $(LIBRARY)
	$(call say,link)$(CC) $(CFLAGS) $(LDFLAGS) -fsanitize=fuzzer \
		-Wl,--wrap=file_map,--wrap=file_open -o $@ $^ $(LDLIBS)

# Tracing each comparison helps to get through a parser, and only slows arithmetic.
ifneq ($(findstring fuzzer,$(SANITIZE)),)
$(foreach folder,base ref runtime harness tests,$(BUILD)/obj/$(folder)/%.o): \
	private COMPILE_FLAGS += -O1 -fno-sanitize-coverage=trace-cmp
$(BUILD)/obj/tests/fuzz/mutate.o: private COMPILE_FLAGS += -fno-sanitize=all
endif

$(BUILD)/tests/test_fuzz_inputs: $(FUZZ_TARGET_OBJECTS)
$(BUILD)/tests/test_fuzz_inputs: private override LDLIBS := $(LIBRARY) $(LDLIBS)
