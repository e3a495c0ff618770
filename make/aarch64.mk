# Cross-building for aarch64, and testing that under emulation.

.PHONY: aarch64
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
