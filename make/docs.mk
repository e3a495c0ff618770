# make docs        rewrites the support tables from the code's own
# make check-docs  fails if they are stale, runs the manual's commands and follows its links;
#                  PAGES=files chooses whose commands run

.PHONY: docs check-docs
SUPPORT_PAGE := docs/reference/support.md
SUPPORT_OBJECT := $(call objects_of,scripts/support_tables.c)

$(BUILD)/support_tables: $(SUPPORT_OBJECT) $(LIBRARY)
	$(call say,link)$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS)

$(BUILD)/support.md: $(BUILD)/support_tables
	@$< >$@

docs: $(BUILD)/support.md
	@cp $< $(SUPPORT_PAGE)

# The examples need NumPy.
check-docs: all $(BUILD)/support.md $(VENV)/requirements.txt
	@diff -u $(SUPPORT_PAGE) $(BUILD)/support.md || \
		{ echo '$(SUPPORT_PAGE) is stale: run make docs' >&2; exit 1; }
	@PATH=$(call quote,$(abspath $(VENV))/bin):$$PATH scripts/check-docs $(BUILD) $(PAGES)

objects: $(SUPPORT_OBJECT)
-include $(SUPPORT_OBJECT:.o=.d)
