# SPDX-License-Identifier: GPL-2.0-only
# Installing and packaging. Included by the top Makefile.

UNITDIR ?= $(PREFIX)/lib/systemd/system
PACKAGING := scripts/packaging
SHARE = $(DESTDIR)$(PREFIX)/share
MAN_PAGES := $(BUILD)/man/pagetune.8 $(BUILD)/man/pagetune-profile.5
HAVE_DOCUTILS := $(shell command -v rst2man)
DKMS ?= $(if $(DESTDIR),,$(shell command -v dkms))
DKMS_SOURCE = $(DESTDIR)/usr/src/pagetune-$(VERSION)
# A package's maintainer is whoever builds it.
MAINTAINER ?= $(or $(DEBFULLNAME),$(shell git config user.name 2>/dev/null),$(shell id -un)) \
	<$(or $(DEBEMAIL),$(shell git config user.email 2>/dev/null),$(shell id -un)@$(shell uname -n))>
TARBALL := $(BUILD)/pagetune-$(VERSION).tar.gz
DIST_FILES := .ci .clang-format .clang-tidy .gitignore COPYING Documentation \
	Makefile README.md VERSION kmod scripts selftests tools

.PHONY: man install install-command install-tests install-module install-source install-dkms dist deb rpm

man: $(MAN_PAGES)

$(BUILD)/man/%: Documentation/man/%.rst
	@mkdir -p $(@D)
	rst2man --halt=warning $< $@

install: install-command $(if $(DKMS),install-dkms,$(if $(HAVE_HEADERS),install-module))

install-command: command $(if $(HAVE_DOCUTILS),man)
	install -D -t "$(DESTDIR)$(PREFIX)/bin" $(BUILD)/pagetune
	install -D -m 644 -t "$(DESTDIR)$(PREFIX)/include/linux" kmod/abi/include/uapi/linux/pagetune.h
	install -D -m 644 $(PACKAGING)/completion.bash "$(SHARE)/bash-completion/completions/pagetune"
	install -D -m 644 -t "$(SHARE)/pagetune/profiles" Documentation/profiles/*.toml
	install -D -m 644 -t "$(SHARE)/pagetune" $(PACKAGING)/prometheus/alerts.yml \
		$(PACKAGING)/prometheus/dashboard.json
	install -D -m 644 -t "$(DESTDIR)$(UNITDIR)" $(PACKAGING)/systemd/*
	sed -i 's|/usr/bin/pagetune|$(PREFIX)/bin/pagetune|' "$(DESTDIR)$(UNITDIR)"/pagetune*.service
ifeq ($(HAVE_DOCUTILS),)
	@echo "The man pages were not installed: rst2man (python3-docutils) is missing."
else
	install -D -m 644 -t "$(SHARE)/man/man8" $(filter %.8,$(MAN_PAGES))
	install -D -m 644 -t "$(SHARE)/man/man5" $(filter %.5,$(MAN_PAGES))
endif

# Not static, unlike those for guests. Their harness comes from KSRC, or from Debian's source.
install-tests: $(BUILD)/man/pagetune-test.8
	$(MAKE) -C selftests install-own OUTPUT=$(abspath $(BUILD))/selftests/package \
		INSTALL_PATH="$(abspath $(DESTDIR)$(PREFIX))/libexec/pagetune" LDFLAGS="$(LDFLAGS)"
	install -d "$(DESTDIR)$(PREFIX)/sbin"
	ln -sf ../libexec/pagetune/pagetune-test "$(DESTDIR)$(PREFIX)/sbin"
	install -D -m 644 -t "$(SHARE)/man/man8" $<

install-module: module
	$(MAKE) -C $(KDIR) M=$(abspath $(MODULE_BUILD)) $(KBUILD_FLAGS) \
		INSTALL_MOD_PATH="$(if $(DESTDIR),$(abspath $(DESTDIR)))" modules_install
	$(if $(DESTDIR),,depmod $$(modinfo -F vermagic $(MODULE_BUILD)/pagetune.ko | cut -d ' ' -f 1))

install-source:
	rm -rf "$(DKMS_SOURCE)"
	mkdir -p "$(DKMS_SOURCE)"
	cp -R kmod/. "$(DKMS_SOURCE)"
	sed -i 's/.MODULE_VERSION./$(VERSION)/' "$(DKMS_SOURCE)/dkms.conf"

install-dkms: install-source
	env -u MAKEFLAGS -u MAKELEVEL sh $(PACKAGING)/dkms-register.sh $(VERSION)

dist:
	@mkdir -p $(BUILD)
	tar -czf $(TARBALL) --sort=name --owner=0 --group=0 --exclude=__pycache__ \
		--transform='s|^|pagetune-$(VERSION)/|' $(DIST_FILES)

deb rpm: export PACKAGER = $(MAINTAINER)

# Both are built from the tarball, which proves that it builds alone.
deb: dist
	@scripts/deps deb
	rm -rf $(BUILD)/deb
	mkdir $(BUILD)/deb
	tar -xf $(TARBALL) -C $(BUILD)/deb
	cd $(BUILD)/deb/pagetune-$(VERSION) && cp -R $(PACKAGING)/debian . && \
		{ printf 'Maintainer: %s\n' "$$PACKAGER" && cat $(PACKAGING)/debian/control; } \
			>debian/control && \
		printf 'pagetune (%s) unstable; urgency=medium\n\n  * %s\n\n -- %s  %s\n' $(VERSION) \
			'Built from the source tree.' "$$PACKAGER" "$$(date -R)" >debian/changelog && \
		KSRC=$$(scripts/testbed-tool kernel-tools) \
			env -u MAKEFLAGS -u MAKELEVEL dpkg-buildpackage --build=binary --no-sign
	lintian --allow-root --fail-on error,warning $(BUILD)/deb/*.changes \
		--suppress-tags bogus-mail-host,root-in-contact,malformed-contact

# scripts/deps has seen to the build's needs, also where rpm does not manage them. Without
# a kernel tree for their harness, the tests are left out.
rpm: dist
	@scripts/deps rpm
	rm -rf $(BUILD)/rpm
	env -u MAKEFLAGS -u MAKELEVEL rpmbuild -bb --nodeps $(PACKAGING)/pagetune.spec \
		--define "_topdir $(abspath $(BUILD))/rpm" --define "_sourcedir $(abspath $(BUILD))" \
		--define "pagetune_version $(VERSION)" --define "packager $$PACKAGER" \
		--define "kernel_tree $$(scripts/testbed-tool kernel-tools 2>/dev/null || echo '%{nil}')"
