# Installing, and the source tarball and the Debian package.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
LIBEXECDIR ?= $(PREFIX)/libexec
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man
DOCDIR ?= $(DATADIR)/doc/tosacheck
PKGCONFIGDIR ?= $(LIBDIR)/pkgconfig
COMPLETIONDIR ?= $(DATADIR)/bash-completion/completions
INSTALL ?= install
LDCONFIG ?= /sbin/ldconfig

VERSION := $(shell sed -n 's/.*TOSACHECK_VERSION "\(.*\)"/\1/p' base/version.h)
# Its number rises only with a change that breaks programs already linked.
SONAME := libtosacheck.so.0
SHARED_LIBRARY := libtosacheck.so.$(VERSION)
HEADERS := $(patsubst include/%,%,$(wildcard include/tosacheck/*.h))
DOCUMENTS := README.md LICENSE $(wildcard docs/*.* docs/*/*.* examples/*.* examples/*/*.*)

.PHONY: install uninstall absolute-folders dist deb check-install lint-completion

# There is no libtosacheck.so here, so that -Lbuild -ltosacheck takes the static library.
all: $(BUILD)/$(SHARED_LIBRARY)

# The last three would make each program that loads it flush subnormals.
NOT_FOR_SHARED := -static% -Ofast -ffast-math -funsafe-math-optimizations
$(BUILD)/$(SHARED_LIBRARY): $(call objects_of,$(API_SOURCES)) $(LIBRARY) packaging/exports.map
	$(call say,link)$(CC) $(filter-out $(NOT_FOR_SHARED),$(CFLAGS) $(LDFLAGS)) -shared \
		-Wl,-soname,$(SONAME) -Wl,--version-script=$(filter %.map,$^) -o $@ $(filter %.o %.a,$^) $(API_LDLIBS)

# These two are removed first, since `sudo make install` may have left them to root.
$(BUILD)/tosacheck.1: scripts/make-man-page packaging/tosacheck.1.in $(BUILD)/tosacheck
	@rm -f $@
	$(call say,man)$< packaging/tosacheck.1.in $(EMULATOR) $(BUILD)/tosacheck >$@

$(BUILD)/tosacheck.pc: scripts/make-pkg-config FORCE
	@rm -f $@
	@$< $(VERSION) $(foreach name,PREFIX LIBDIR INCLUDEDIR,$(call quote,$($(name)))) >$@

# Folders may have spaces in their names, so they appear only in recipes, and quoted.
staged = $(call quote,$(DESTDIR)$1)
put = $(INSTALL) -D -m $1 $2 $(call staged,$3)
put_each = for file in $2; do $(call put,644,$1$$file,$3/)$$file || exit; done
remove_each = for file in $1; do rm -f $(call staged,$2/)$$file || exit; done
remove_if_empty = [ ! -d $1 ] || rmdir --ignore-fail-on-non-empty $1
UPDATE_LOADER = $(if $(DESTDIR),,[ "$$(id -u)" -ne 0 ] || $(LDCONFIG) || true)

FOLDER_VARIABLES := BINDIR LIBDIR LIBEXECDIR INCLUDEDIR MANDIR DOCDIR PKGCONFIGDIR COMPLETIONDIR
absolute-folders:
	@$(foreach name,$(FOLDER_VARIABLES),$(if $(filter /%,$(firstword $($(name)))),, \
		$(error $(name) is '$($(name))', but it and PREFIX must be absolute paths)))

# Arm's name stays off the PATH, where it would hide Arm's own program.
install: absolute-folders all $(BUILD)/tosacheck.1 $(BUILD)/tosacheck.pc
	$(call say,copy)$(call put,755,$(BUILD)/tosacheck,$(BINDIR)/tosacheck)
	@umask 022 && mkdir -p $(call staged,$(LIBEXECDIR)/tosacheck)
	@ln -sfr $(call staged,$(BINDIR)/tosacheck) \
		$(call staged,$(LIBEXECDIR)/tosacheck/tosa_reference_model)
	@$(call put_each,$(BUILD)/,libtosacheck.a $(SHARED_LIBRARY),$(LIBDIR))
	@ln -sf $(SHARED_LIBRARY) $(call staged,$(LIBDIR)/$(SONAME))
	@ln -sf $(SONAME) $(call staged,$(LIBDIR)/libtosacheck.so)
	@$(call put_each,include/,$(HEADERS),$(INCLUDEDIR))
	@$(call put,644,$(BUILD)/tosacheck.pc,$(PKGCONFIGDIR)/tosacheck.pc)
	@$(call put,644,$(BUILD)/tosacheck.1,$(MANDIR)/man1/tosacheck.1)
	@$(call put,644,packaging/completion.bash,$(COMPLETIONDIR)/tosacheck)
	@$(call put_each,,$(DOCUMENTS),$(DOCDIR))
	@$(UPDATE_LOADER)

# Folders that other software may share stay.
uninstall: absolute-folders
	$(call say,rm)rm -f $(call staged,$(BINDIR)/tosacheck) \
		$(call staged,$(LIBEXECDIR)/tosacheck/tosa_reference_model) \
		$(call staged,$(PKGCONFIGDIR)/tosacheck.pc) $(call staged,$(MANDIR)/man1/tosacheck.1) \
		$(call staged,$(COMPLETIONDIR)/tosacheck)
	@$(call remove_each,libtosacheck.a $(SHARED_LIBRARY) $(SONAME) libtosacheck.so,$(LIBDIR))
	@$(call remove_each,$(HEADERS),$(INCLUDEDIR))
	@$(call remove_each,$(DOCUMENTS),$(DOCDIR))
	@for folder in $$(printf '%s\n' $(filter-out ./,$(dir $(DOCUMENTS))) | LC_ALL=C sort -ru) ''; do \
		$(call remove_if_empty,$(call staged,$(DOCDIR)/)$$folder) || exit; \
	done
	@$(call remove_if_empty,$(call staged,$(INCLUDEDIR)/tosacheck))
	@$(call remove_if_empty,$(call staged,$(LIBEXECDIR)/tosacheck))
	@$(UPDATE_LOADER)

PACKAGE_FOLDER := $(BUILD)
TARBALL = $(call quote,$(PACKAGE_FOLDER)/tosacheck-$(VERSION).tar.gz)

dist:
	@[ -e .git ] || { echo 'make dist needs a git checkout.' >&2; exit 1; }
	@git diff --quiet HEAD || echo 'Changes that are not committed are left out.' >&2
	@mkdir -p $(BUILD)
	@git -c tar.umask=022 archive --prefix=tosacheck-$(VERSION)/ --output=$(TARBALL) HEAD
	@echo wrote $(TARBALL)

deb: all | deps-deb
	@MAKE=$(call quote,$(MAKE)) scripts/make-deb $(VERSION) $(BUILD) $(call quote,$(PACKAGE_FOLDER))

check-install: all | deps-check-install
	@MAKE=$(call quote,$(MAKE)) scripts/check-install $(BUILD)

lint: lint-completion
lint-completion: | deps-lint
	@shellcheck packaging/completion.bash
