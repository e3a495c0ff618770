# The share of the product's lines that `make check` and `make conformance` run.

.PHONY: coverage coverage-report
COVERAGE := $(BUILD)/coverage
COUNTING_SOURCE := tests/coverage/counting.c
ALL_SOURCES += $(COUNTING_SOURCE)

ifdef COUNT_LINES
override CFLAGS += --coverage -fprofile-update=single
override LDLIBS += -Wl,--wrap=_exit,--wrap=execv,--wrap=pthread_create \
	-Wl,--wrap=worker_stop,--wrap=worker_run_errand
$(LIBRARY): $(call objects_of,$(COUNTING_SOURCE))
endif

# test_mishaps would also fail the allocations and the writes that record the counts.
COUNTED_TESTS := $(filter-out mishaps,$(TEST_SOURCES:tests/test_%.c=%))

# From nothing, or the counts of earlier runs and of deleted files would be added in.
coverage: | deps-coverage
	@rm -rf $(COVERAGE)
	@$(MAKE) --no-print-directory BUILD=$(COVERAGE) CC=gcc CFLAGS=-O1 COUNT_LINES=yes \
		TESTS='$(COUNTED_TESTS)' check conformance
	@$(MAKE) --no-print-directory coverage-report

PRODUCT_FOLDERS = $(sort $(foreach source,$(LIBRARY_SOURCES) $(API_SOURCES) $(CLI_SOURCES), \
	$(firstword $(subst /, ,$(source)))))
coverage-report: | deps-coverage
	@gcovr --root . --txt $(COVERAGE)/missed.txt --csv $(COVERAGE)/lines.csv \
		$(PRODUCT_FOLDERS:%=$(COVERAGE)/obj/%)
	@echo 'The lines that did not run are listed in $(COVERAGE)/missed.txt.'
	@scripts/check-coverage $(COVERAGE)/lines.csv
