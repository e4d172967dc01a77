# SPDX-License-Identifier: GPL-2.0-only

PREFIX ?= /usr/local
KDIR ?= /lib/modules/$(shell uname -r)/build
BUILD := build
MODULE_BUILD ?= $(BUILD)/kmod/host
VERSION := $(shell cat VERSION)
JOBS := $(shell nproc)
HAVE_HEADERS := $(wildcard $(KDIR)/Makefile)

.PHONY: all module install clean demo test test-matrix stress fuzz lint bench

all: command $(if $(HAVE_HEADERS)$(filter-out file,$(origin KDIR)),module)
ifeq ($(HAVE_HEADERS),)
	@echo "The module was not built: $(KDIR) has no kernel headers. Install them, or set KDIR."
endif

include tools/build.mk

# Kbuild writes beside its sources, so it gets a copy of them.
module:
	@test -f "$(KDIR)/Makefile" || { echo "$(KDIR) has no kernel headers" >&2; exit 1; }
	@mkdir -p $(MODULE_BUILD)
	@cp -pR kmod/. $(MODULE_BUILD)
	$(MAKE) -C $(KDIR) M=$(abspath $(MODULE_BUILD)) $(KBUILD_FLAGS) modules

clean:
	rm -rf $(BUILD)
