# A copy of the program in which an allocation or the disk fails on request, for test_mishaps.

ALL_SOURCES += tests/programs/mishaps.c
MISHAP_CALLS := fopen fflush fclose mkdir mkdtemp rmdir rename renameat
ifneq ($(findstring -fsanitize,$(CFLAGS)),)
MISHAP_CALLS += malloc calloc realloc posix_memalign
$(BUILD)/obj/tests/programs/mishaps.o: FILE_FLAGS := -DWRAP_ALLOCATOR
endif

$(BUILD)/tests/tosacheck-with-mishaps: $(call objects_of,tests/programs/mishaps.c $(CLI_SOURCES)) \
		$(LIBRARY)
	@mkdir -p $(@D)
	$(call say,link)$(CC) $(CFLAGS) $(LDFLAGS) $(MISHAP_CALLS:%=-Wl,--wrap=%) -o $@ $^ $(LDLIBS)

$(BUILD)/tests/test_mishaps: | $(BUILD)/tests/tosacheck-with-mishaps
