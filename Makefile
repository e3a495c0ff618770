# make              build/tosacheck and the libraries
# make install      under PREFIX=/usr/local, staged in DESTDIR; `make uninstall` removes it again
# make dist         a tarball of the last commit's sources
# make deb          a Debian package; MAINTAINER='Name <address>' replaces git's identity
# make check        unit and property tests; TESTS='npy runtime*' chooses among tests/test_*.c
# make conformance  the reference against its goldens, and each backend against the reference;
#                   BACKEND=B tests any one, and SUITE=S and BASELINE=FILE are optional
# make mutation     each catalogued fault as a backend, on quick and standard; SUITE=S chooses
# make manifest     the vectors of quick against their committed digest; UPDATE=yes replaces it,
#                   and EMULATOR=qemu-aarch64 runs a cross-compiled program
# make aarch64      cross-builds into build/aarch64, and tests that under qemu-user
# make bench        speed beside oneDNN, libzstd and Arm's tools; BACKEND=avx2 measures another tier,
#                   and CASES=dirs adds networks. bench-runtime takes only the runtime's part
# make crosscheck   against Arm's model; SAMPLE=N for about N cases, LEGACY=dirs adds 0.x cases
# make crosscheck-caffe2  against Caffe2 itself, which micromamba installs; SEED=N is optional
# make crosscheck-coreml  two trained models through coremltools, against PyTorch; it downloads them.
#                   crosscheck-coreml-light takes one tiny package, against NumPy
# make fuzz         each parser under libFuzzer and the sanitizers
# make coverage     the share of lines that the tests run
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
# One set of objects serves the program and the shared library, and still inlines within a file.
override CFLAGS += -fPIC -fno-semantic-interposition
override LDLIBS += -ljson-c -lyaml -lnettle -lmpfr -lpcre2-8 -lm
API_LDLIBS := -lmpfr -lm
WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
ifeq ($(WERROR),yes)
override CFLAGS += -Werror
endif
ifdef SANITIZE
override CFLAGS += -fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer
endif

sources_in = $(sort $(wildcard $(foreach dir,$1,$(dir)/*.c $(dir)/*/*.c $(dir)/*/*/*.c)))
objects_of = $(patsubst %.c,$(BUILD)/obj/%.o,$1)

LIBRARY_SOURCES := $(call sources_in,base tosa formats ref runtime lower harness conformance)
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
MUTATION_SOURCES := $(wildcard tests/mutation/*.c)
ALL_SOURCES := $(LIBRARY_SOURCES) $(API_SOURCES) $(CLI_SOURCES) $(BENCH_SOURCES) $(TEST_SOURCES) \
	$(TEST_SUPPORT_SOURCES) $(MUTATION_SOURCES)
TESTS := *
TEST_PROGRAMS := $(patsubst tests/%.c,$(BUILD)/tests/%,$(wildcard $(TESTS:%=tests/test_%.c)))
LIBRARY := $(BUILD)/obj/internal.a

# $(call say,verb) starts a recipe line, which then shows only the verb and its target.
say = $(if $V,,@printf '  %-7s%s\n' '$1' '$(if $(filter %.o,$@),$<,$@)';)
quote = '$(subst ','\'',$1)'

.PHONY: all check conformance manifest lint format goldens objects clean FORCE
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

# With only the libraries that docs/library.md names, so that `make check` fails if more are needed.
$(BUILD)/examples/%: examples/%.c $(BUILD)/libtosacheck.a
	@mkdir -p $(@D)
	$(call say,cc)$(CC) -Iinclude $(CFLAGS) $(WARNINGS) $(LDFLAGS) -o $@ $^ $(API_LDLIBS)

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
$(BUILD)/obj/runtime/kernels/%.o: FILE_FLAGS = -O3 -fno-trapping-math $(ISA_FLAGS) $(TILE_FLAGS)
$(BUILD)/obj/%/x86/avx2.o $(BUILD)/obj/%/x86/avx2_maps.o: ISA_FLAGS := -mavx2 -mfma -mf16c
AVX512_FLAGS := -mavx512f -mavx512bw -mavx512dq -mavx512vl -mprefer-vector-width=512
$(BUILD)/obj/%/x86/avx512.o $(BUILD)/obj/%/x86/avx512_maps.o: ISA_FLAGS := $(AVX512_FLAGS)
$(BUILD)/obj/%/x86/vnni.o: ISA_FLAGS := $(AVX512_FLAGS) -mavx512vnni
$(BUILD)/obj/%/arm/neon.o: ISA_FLAGS := -march=armv8.2-a+dotprod
# Two passes of gcc would push a tile's sums out of the registers.
USES_CLANG = $(TIDY)$(findstring clang,$(shell $(CC) --version))
TILE_OBJECTS := $(patsubst %,$(BUILD)/obj/runtime/kernels/%.o, \
	portable x86/avx2 x86/avx512 x86/vnni arm/neon)
$(TILE_OBJECTS): TILE_FLAGS = $(if $(USES_CLANG),,-fno-schedule-insns -fno-tree-pre)

$(BUILD)/obj/conformance/built_in.o: $(wildcard conformance/suites/*.yaml)
$(BUILD)/obj/harness/report/html.o: $(wildcard harness/page/*)

$(BUILD)/obj/tests/%.o: WARNINGS := -Wall

$(BUILD)/tests/%: $(BUILD)/obj/tests/%.o $(call objects_of,$(TEST_SUPPORT_SOURCES)) $(LIBRARY)
	@mkdir -p $(@D)
	$(call say,link)$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS) $$(pkg-config --libs check)

$(BUILD)/tests/plugins/%.so: tests/plugins/%.c $(wildcard include/tosacheck/*.h)
	@mkdir -p $(@D)
	$(call say,cc)$(CC) -Iinclude $(WARNINGS) -shared -fPIC -o $@ $< -lm

$(BUILD)/tests/planted: $(BUILD)/obj/tests/programs/planted.o $(LIBRARY)
	@mkdir -p $(@D)
	$(call say,link)$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS)

$(BUILD)/tests/test_explain: | $(BUILD)/tests/planted
$(BUILD)/tests/test_plugins: | $(BUILD)/tests/plugins/faulty.so
$(BUILD)/tests/test_api: $(BUILD)/libtosacheck.a
$(call objects_of,$(TEST_SOURCES) $(TEST_SUPPORT_SOURCES)): | deps-test

check: $(BUILD)/tosacheck $(TEST_PROGRAMS) $(BUILD)/examples/embed
	$(foreach name,$(TESTS),$(if $(wildcard tests/test_$(name).c),,$(error no test is named $(name))))
	@$(BUILD)/examples/embed >/dev/null
	@TOSACHECK=$(call quote,$(abspath $<)) scripts/run-tests $(TEST_PROGRAMS)

conformance: $(BUILD)/tosacheck
	@rm -f $(addprefix $(BUILD)/conformance/,report.json junit.xml report.html)
	$< test $(or $(SUITE),conformance/tests standard) \
		--backend $(if $(BACKEND),$(call quote,$(BACKEND)),all --exact) \
		$(if $(BASELINE),--baseline $(call quote,$(BASELINE))) \
		--json $(BUILD)/conformance/report.json --junit $(BUILD)/conformance/junit.xml \
		--html $(BUILD)/conformance/report.html

$(BUILD)/mutation: $(call objects_of,$(MUTATION_SOURCES)) $(LIBRARY)
	$(call say,link)$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS)

.PHONY: mutation
mutation: $(BUILD)/mutation
	@$< $(or $(SUITE),quick standard)

QUICK_DIGEST := conformance/suites/quick.sha256
manifest: $(BUILD)/tosacheck
	@scripts/check-manifest $(if $(filter yes,$(UPDATE)),--update) $(QUICK_DIGEST) $(EMULATOR) $<

C_FILES = $(filter-out build/% $(BUILD)/%,$(wildcard */*.[ch] */*/*.[ch] */*/*/*.[ch]))
scripts_in = $(shell grep -lsE '^.!.*$1' scripts/* .ci/* bench/*.py examples/*/*.py)
PYTHON_FILES = $(call scripts_in,python) $(wildcard scripts/*.py) bench/processes.py
VENV := $(BUILD)/venv

$(VENV)/requirements.txt: scripts/requirements.txt | deps-python
	$(call say,pip)python3 -m venv --clear $(VENV)
	@$(VENV)/bin/pip install --quiet --disable-pip-version-check -r $<
	@cp $< $@

lint: $(VENV)/requirements.txt | deps-lint
	@clang-format --dry-run --Werror $(C_FILES)
	@scripts/check-includes
	@shellcheck $(call scripts_in,sh$$)
	@$(VENV)/bin/ruff format --quiet --diff $(PYTHON_FILES)
	@$(VENV)/bin/ruff check --quiet $(PYTHON_FILES)
	@$(VENV)/bin/mypy --strict --scripts-are-modules --no-error-summary \
		--cache-dir $(BUILD)/mypy $(PYTHON_FILES)
	@$(MAKE) --no-print-directory --keep-going BUILD=$(BUILD)/lint TIDY=yes objects

format: $(VENV)/requirements.txt | deps-lint
	@clang-format -i $(C_FILES)
	@$(VENV)/bin/ruff format --quiet $(PYTHON_FILES)

goldens: $(VENV)/requirements.txt
	@$(VENV)/bin/python scripts/check-goldens conformance/tests/*.json5

clean:
	rm -rf $(BUILD)

# These may add to ALL_SOURCES.
include $(sort $(wildcard make/*.mk))

objects: $(call objects_of,$(ALL_SOURCES))

-include $(patsubst %.o,%.d,$(call objects_of,$(ALL_SOURCES)))
