# make              build/tosacheck
# make check        unit and property tests
# make conformance  the reference against its goldens, and each backend against the reference;
#                   BACKEND=B tests any one, and SUITE=S and BASELINE=FILE are optional
# make manifest     the vectors of quick against their committed digest; UPDATE=yes replaces it,
#                   and EMULATOR=qemu-aarch64 runs a cross-compiled program
# make aarch64      cross-builds into build/aarch64, and tests that under qemu-user
# make bench        speed beside oneDNN and Arm's tools; BACKEND=avx2 measures another tier
# make crosscheck   against Arm's model; SAMPLE=N for about N cases, LEGACY=dirs adds 0.x cases
# make lint         formatting, static analysis and the include direction; `make format` reformats
# make goldens      recomputes the goldens of conformance/tests in exact arithmetic
#
# BUILD=dir, CC=clang, CFLAGS=..., SANITIZE=address,undefined, WERROR=yes
# DEPS=no reports missing packages instead of installing them; V=1 shows each command

BUILD ?= build
CFLAGS ?= -O2 -g
OBJCOPY ?= objcopy

# Fusing a multiply with an add would change results, so no CFLAGS may turn it back on.
override CPPFLAGS += -I. -Iinclude -D_GNU_SOURCE
override CFLAGS += -std=c11 -ffp-contract=off -fno-fast-math -fno-math-errno -pthread
override LDLIBS += -ljson-c -lyaml -lnettle -lmpfr -lm
WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
ifeq ($(WERROR),yes)
override CFLAGS += -Werror
endif
ifdef SANITIZE
override CFLAGS += -fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer
endif

sources_in = $(sort $(wildcard $(foreach dir,$1,$(dir)/*.c $(dir)/*/*.c $(dir)/*/*/*.c)))
objects_of = $(patsubst %.c,$(BUILD)/obj/%.o,$1)

LIBRARY_SOURCES := $(call sources_in,base tosa formats ref runtime harness conformance)
# The compiler may not be installed yet.
MACHINE := $(shell $(CC) -dumpmachine 2>/dev/null || uname -m)
ifeq ($(filter x86_64%,$(MACHINE)),)
LIBRARY_SOURCES := $(filter-out runtime/kernels/x86/%,$(LIBRARY_SOURCES))
endif
ifeq ($(filter aarch64%,$(MACHINE)),)
LIBRARY_SOURCES := $(filter-out runtime/kernels/arm/%,$(LIBRARY_SOURCES))
endif
CLI_SOURCES := $(call sources_in,cli)
API_SOURCES := $(call sources_in,api)
BENCH_SOURCES := $(call sources_in,bench)
TEST_SOURCES := $(wildcard tests/test_*.c)
TEST_SUPPORT_SOURCES := $(wildcard tests/support/*.c)
ALL_SOURCES := $(LIBRARY_SOURCES) $(API_SOURCES) $(CLI_SOURCES) $(BENCH_SOURCES) $(TEST_SOURCES) \
	$(TEST_SUPPORT_SOURCES)
TEST_PROGRAMS := $(patsubst tests/%.c,$(BUILD)/tests/%,$(TEST_SOURCES))
LIBRARY := $(BUILD)/obj/internal.a

# $(call say,verb) starts a recipe line, which then shows only the verb and its target.
say = $(if $V,,@printf '  %-7s%s\n' '$1' '$(if $(filter %.o,$@),$<,$@)';)
quote = '$(subst ','\'',$1)'

.PHONY: aarch64 manifest bench-runtime bench-arm arm-tools crosscheck all check conformance bench lint format goldens objects clean FORCE
.DELETE_ON_ERROR:

all: $(BUILD)/tosacheck $(BUILD)/tosa_reference_model $(BUILD)/libtosacheck.a

$(BUILD)/tosacheck: $(call objects_of,$(CLI_SOURCES)) $(LIBRARY)
	$(call say,link)$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS)

$(BUILD)/tosa_reference_model: | $(BUILD)/tosacheck
	$(call say,ln)ln -sf tosacheck $@

$(LIBRARY): $(call objects_of,$(LIBRARY_SOURCES)) $(BUILD)/obj/sources.txt
	@rm -f $@
	$(call say,pack)$(AR) rcs $@ $(filter %.o,$^)

# One object, in which only the public names are global, so that no other can clash with a user's.
$(BUILD)/libtosacheck.a: $(call objects_of,$(API_SOURCES)) $(LIBRARY)
	@$(CC) -r -nostdlib -o $(BUILD)/obj/tosacheck.o $^
	@$(OBJCOPY) --wildcard --keep-global-symbol='tc_*' $(BUILD)/obj/tosacheck.o
	@rm -f $@
	$(call say,pack)$(AR) rcs $@ $(BUILD)/obj/tosacheck.o

$(BUILD)/examples/%: examples/%.c $(BUILD)/libtosacheck.a
	@mkdir -p $(@D)
	$(call say,cc)$(CC) -Iinclude $(CFLAGS) $(WARNINGS) $(LDFLAGS) -o $@ $^ $(LDLIBS)

# Each of these files is rewritten only when its text changes, which remakes what depends on it.
$(BUILD)/obj/flags.txt: TEXT := $(CC) $(CPPFLAGS) $(CFLAGS) $(WARNINGS) $(LDFLAGS) $(LDLIBS)
$(BUILD)/obj/sources.txt: TEXT := $(LIBRARY_SOURCES) $(API_SOURCES) $(CLI_SOURCES)
$(BUILD)/obj/%.txt: FORCE
	@mkdir -p $(@D)
	@printf '%s\n' $(call quote,$(TEXT)) | cmp -s - $@ || printf '%s\n' $(call quote,$(TEXT)) >$@

# As an order-only prerequisite, deps-GROUP sees to a group of scripts/install-deps.
deps-%: FORCE
	@CC=$(call quote,$(CC)) CPPFLAGS=$(call quote,$(CPPFLAGS) $(filter -I%,$(CFLAGS))) \
		scripts/install-deps $(if $(filter no,$(DEPS)),--check) $*

COMPILE_FLAGS = $(CPPFLAGS) $(CFLAGS) $(FILE_FLAGS) $(WARNINGS)
$(BUILD)/obj/%.o: %.c Makefile $(BUILD)/obj/flags.txt $(if $(TIDY),.clang-tidy) | deps-build
	@mkdir -p $(@D)
ifdef TIDY # for `make lint`: the "object" only records that its source was found clean
	$(call say,tidy)clang-tidy --quiet $< -- $(COMPILE_FLAGS) -fno-caret-diagnostics
	@$(CC) $(COMPILE_FLAGS) -MM -MP -MT $@ -MF $(@:.o=.d) $< && touch $@
else
	$(call say,cc)$(CC) $(COMPILE_FLAGS) -MMD -MP -c -o $@ $<
endif

# Only these files may use an instruction set's extensions; runtime/tier.c asks the CPU first.
$(BUILD)/obj/runtime/kernels/%.o: FILE_FLAGS = -O3 -fno-trapping-math $(ISA_FLAGS)
$(BUILD)/obj/%/x86/avx2.o: ISA_FLAGS := -mavx2 -mfma -mf16c
$(BUILD)/obj/%/x86/avx512.o: ISA_FLAGS := -mavx512f -mavx512bw -mavx512dq -mavx512vl -mavx512vnni \
	-mprefer-vector-width=512
# Two passes of gcc would push a tile's sums out of the registers.
USES_CLANG = $(TIDY)$(findstring clang,$(shell $(CC) --version))
$(BUILD)/obj/%/arm/neon.o: ISA_FLAGS = -march=armv8.2-a+dotprod \
	$(if $(USES_CLANG),,-fno-schedule-insns -fno-tree-pre)

$(BUILD)/obj/conformance/built_in.o: $(wildcard conformance/suites/*.yaml)

$(BUILD)/obj/tests/%.o: WARNINGS := -Wall

$(BUILD)/tests/%: $(BUILD)/obj/tests/%.o $(call objects_of,$(TEST_SUPPORT_SOURCES)) $(LIBRARY)
	@mkdir -p $(@D)
	$(call say,link)$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS) $$(pkg-config --libs check)

$(BUILD)/tests/plugins/%.so: tests/plugins/%.c $(wildcard include/tosacheck/*.h)
	@mkdir -p $(@D)
	$(call say,cc)$(CC) -Iinclude $(WARNINGS) -shared -fPIC -o $@ $< -lm

$(BUILD)/tests/test_plugins: | $(BUILD)/tests/plugins/faulty.so
$(BUILD)/tests/test_api: $(BUILD)/libtosacheck.a
$(call objects_of,$(TEST_SOURCES) $(TEST_SUPPORT_SOURCES)): | deps-test

check: $(BUILD)/tosacheck $(TEST_PROGRAMS) $(BUILD)/examples/embed
	@$(BUILD)/examples/embed >/dev/null
	@TOSACHECK=$(call quote,$(abspath $<)) scripts/run-tests $(TEST_PROGRAMS)

conformance: $(BUILD)/tosacheck
	@rm -f $(BUILD)/conformance/report.json $(BUILD)/conformance/junit.xml
	$< test $(or $(SUITE),conformance/tests standard) \
		--backend $(if $(BACKEND),$(call quote,$(BACKEND)),all --exact) \
		$(if $(BASELINE),--baseline $(call quote,$(BASELINE))) \
		--json $(BUILD)/conformance/report.json --junit $(BUILD)/conformance/junit.xml

QUICK_DIGEST := conformance/suites/quick.sha256
manifest: $(BUILD)/tosacheck
	@scripts/check-manifest $(if $(filter yes,$(UPDATE)),--update) $(QUICK_DIGEST) $(EMULATOR) $<

AARCH64 := $(BUILD)/aarch64
AARCH64_PROGRAMS := $(AARCH64)/tosacheck $(AARCH64)/tests/test_runtime \
	$(AARCH64)/tests/test_runtime_operators
ifneq ($(shell uname -m),aarch64)
ARM64_USR := $(AARCH64)/libraries/usr
ARM64_LIB := $(ARM64_USR)/lib/aarch64-linux-gnu
# Static programs need no arm64 libraries where they run.
CROSS := CC=aarch64-linux-gnu-gcc AR=aarch64-linux-gnu-ar PKG_CONFIG_LIBDIR=$(ARM64_LIB)/pkgconfig \
	CPPFLAGS='-isystem $(ARM64_USR)/include -isystem $(ARM64_USR)/include/aarch64-linux-gnu' \
	LDFLAGS='-static -L$(ARM64_LIB)' LDLIBS='-lmpfr -lgmp'
aarch64: $(AARCH64)/libraries/complete | deps-aarch64
endif

$(AARCH64)/libraries/complete: scripts/fetch-arm64-libraries
	@rm -rf $(@D)
	$(call say,fetch)$< $(@D)
	@touch $@

aarch64:
	@$(MAKE) --no-print-directory BUILD=$(AARCH64) WERROR=yes CFLAGS=-O2 $(CROSS) $(AARCH64_PROGRAMS)
	@scripts/check-aarch64 $(QUICK_DIGEST) $(AARCH64_PROGRAMS)

C_FILES = $(filter-out build/% $(BUILD)/%,$(wildcard */*.[ch] */*/*.[ch] */*/*/*.[ch]))
scripts_in = $(shell grep -lsE '^.!.*$1' scripts/* .ci/* bench/*.py examples/*/*.py)
VENV := $(BUILD)/venv

$(VENV)/requirements.txt: scripts/requirements.txt | deps-python
	$(call say,pip)python3 -m venv --clear $(VENV)
	@$(VENV)/bin/pip install --quiet --disable-pip-version-check -r $<
	@cp $< $@

objects: $(call objects_of,$(ALL_SOURCES))

lint: $(VENV)/requirements.txt | deps-lint
	@clang-format --dry-run --Werror $(C_FILES)
	@scripts/check-includes
	@shellcheck $(call scripts_in,sh$$)
	@$(VENV)/bin/ruff format --quiet --diff $(call scripts_in,python)
	@$(VENV)/bin/ruff check --quiet $(call scripts_in,python)
	@$(VENV)/bin/mypy --strict --scripts-are-modules --no-error-summary \
		--cache-dir $(BUILD)/mypy $(call scripts_in,python)
	@$(MAKE) --no-print-directory --keep-going BUILD=$(BUILD)/lint TIDY=yes objects

format: $(VENV)/requirements.txt | deps-lint
	@clang-format -i $(C_FILES)
	@$(VENV)/bin/ruff format --quiet $(call scripts_in,python)

goldens: $(VENV)/requirements.txt
	@$(VENV)/bin/python scripts/check-goldens conformance/tests/*.json5

# One after the other, whatever -j is, so that neither disturbs the other's times.
bench: $(BUILD)/tosacheck
	@$(MAKE) --no-print-directory -j1 --keep-going bench-runtime bench-arm

# oneDNN is optional, so its adapter is compiled afresh once we have tried to install it.
HAS_ONEDNN = $(CC) $(CPPFLAGS) -E -include dnnl.h -x c /dev/null >/dev/null 2>&1
bench-runtime: $(call objects_of,$(filter-out bench/onednn.c,$(BENCH_SOURCES))) $(LIBRARY)
	@$(MAKE) --no-print-directory deps-bench || true
	$(call say,link)$(CC) $(COMPILE_FLAGS) $(LDFLAGS) -o $(BUILD)/bench bench/onednn.c $^ $(LDLIBS) \
		$$($(HAS_ONEDNN) && echo -ldnnl)
	@OMP_NUM_THREADS=1 $(BUILD)/bench $(BACKEND)

# Arm's tosa-tools, for tests and benchmarks only. Its programs start faster from their real folder,
# $(ARM_TOOLS)/programs, than through the Python wrappers in bin.
ARM_TOOLS := $(BUILD)/arm-tools
ARM_PYTHON := OPENBLAS_NUM_THREADS=1 $(ARM_TOOLS)/bin/python
ARM_CASES := $(BUILD)/crosscheck/$(if $(SAMPLE),sample-$(SAMPLE),all)-seed-$(or $(SEED),1)

arm-tools: $(ARM_TOOLS)/requirements.txt

$(ARM_TOOLS)/requirements.txt: scripts/arm-requirements.txt | deps-python
	$(call say,pip)python3 -m venv --clear $(ARM_TOOLS)
	@$(ARM_TOOLS)/bin/pip install --quiet --disable-pip-version-check -r $<
	@cd $(ARM_TOOLS) && ln -s lib/python3*/site-packages/bin programs
	@cp $< $@

# For the iree backend, with TOSACHECK_IREE=$(IREE_TOOLS)/bin. Its programs need no other package.
IREE_TOOLS := $(BUILD)/iree-tools

.PHONY: iree-tools
iree-tools: $(IREE_TOOLS)/requirements.txt

$(IREE_TOOLS)/requirements.txt: scripts/iree-requirements.txt | deps-python
	$(call say,pip)python3 -m venv --clear $(IREE_TOOLS)
	@$(IREE_TOOLS)/bin/pip install --quiet --disable-pip-version-check --no-deps -r $<
	@cp $< $@

bench-arm: $(BUILD)/tosacheck
	@if $(MAKE) --no-print-directory -s arm-tools; then \
		$(ARM_PYTHON) bench/vectors.py --program $<; missed=$$?; \
		$(ARM_PYTHON) bench/reference.py --program $< \
			--arm $(ARM_TOOLS)/programs/tosa_reference_model && exit $$missed; \
	else \
		echo "Arm's tosa-tools cannot be installed here, so nothing is timed beside them."; \
	fi

$(ARM_CASES)/complete: scripts/arm-cases $(ARM_TOOLS)/requirements.txt
	@rm -rf $(@D)
	$(call say,gen)$(ARM_PYTHON) $< $(@D) $(SAMPLE:%=--sample=%) $(SEED:%=--seed=%)
	@touch $@

crosscheck: $(BUILD)/tosacheck $(ARM_CASES)/complete
	@$(ARM_PYTHON) scripts/crosscheck --program $< $(if $(SAMPLE),--sample) $(ARM_CASES) $(LEGACY)
	@$(ARM_PYTHON) scripts/crosscheck-precision --program $< $(BUILD)/crosscheck/precision
	@$(ARM_PYTHON) scripts/crosscheck-vectors --program $<

clean:
	rm -rf $(BUILD)

-include $(patsubst %.o,%.d,$(call objects_of,$(ALL_SOURCES)))
