# make              build/tosacheck
# make check        unit and property tests
# make conformance  the reference against its goldens, and each backend against the reference
# make bench        speed beside peers
#
# BUILD=dir, CC=clang, CFLAGS=..., SANITIZE=address,undefined, WERROR=yes, DEPS=no

BUILD ?= build
CFLAGS ?= -O2 -g

# Fusing a multiply with an add would change results, so no CFLAGS may turn it back on.
override CPPFLAGS += -I. -D_GNU_SOURCE
override CFLAGS += -std=c11 -ffp-contract=off -fno-fast-math -fno-math-errno -pthread
override LDLIBS += -ljson-c -lpthreadpool -lm
WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
ifeq ($(WERROR),yes)
WARNINGS += -Werror
endif
ifdef SANITIZE
override CFLAGS += -fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer
endif

sources_in = $(sort $(wildcard $(foreach dir,$1,$(dir)/*.c $(dir)/*/*.c $(dir)/*/*/*.c)))
objects_of = $(patsubst %.c,$(BUILD)/obj/%.o,$1)

LIBRARY_SOURCES := $(call sources_in,base tosa formats ref runtime harness)
ifeq ($(filter x86_64%,$(shell $(CC) -dumpmachine)),)
LIBRARY_SOURCES := $(filter-out runtime/kernels/x86/%,$(LIBRARY_SOURCES))
endif
CLI_SOURCES := $(call sources_in,cli)
TEST_SOURCES := $(wildcard tests/test_*.c)
TEST_SUPPORT_SOURCES := $(wildcard tests/support/*.c)
TEST_PROGRAMS := $(patsubst tests/%.c,$(BUILD)/tests/%,$(TEST_SOURCES))
LIBRARY := $(BUILD)/obj/internal.a

.PHONY: all check clean
.DELETE_ON_ERROR:
.SECONDARY:

all: $(BUILD)/tosacheck

$(BUILD)/tosacheck: $(call objects_of,$(CLI_SOURCES)) $(LIBRARY)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS)

$(LIBRARY): $(call objects_of,$(LIBRARY_SOURCES))
	rm -f $@
	$(AR) rcs $@ $^

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(CPPFLAGS) $(CFLAGS) $(FILE_FLAGS) $(WARNINGS) -MMD -MP -c -o $@ $<

# Only these files may use an instruction set's extensions; runtime/tier.c asks the CPU first.
$(BUILD)/obj/runtime/kernels/%.o: FILE_FLAGS = -O3 -fno-trapping-math $(ISA_FLAGS)
$(BUILD)/obj/%/x86/avx2.o: ISA_FLAGS := -mavx2 -mfma -mf16c
$(BUILD)/obj/%/x86/avx512.o: ISA_FLAGS := -mavx512f -mavx512bw -mavx512dq -mavx512vl -mavx512vnni \
	-mprefer-vector-width=512

$(BUILD)/obj/tests/%.o: WARNINGS := -Wall

$(BUILD)/tests/%: $(BUILD)/obj/tests/%.o $(call objects_of,$(TEST_SUPPORT_SOURCES)) $(LIBRARY)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS) -lmpfr $$(pkg-config --libs check)

check: $(TEST_PROGRAMS)
	@status=0; for test in $(TEST_PROGRAMS); do $$test || status=1; done; exit $$status

clean:
	rm -rf $(BUILD)

-include $(patsubst %.o,%.d,$(call objects_of,$(LIBRARY_SOURCES) $(CLI_SOURCES) $(TEST_SOURCES) $(TEST_SUPPORT_SOURCES)))
