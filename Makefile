# SPDX-License-Identifier: GPL-2.0-only

PREFIX ?= /usr/local
KDIR ?= /lib/modules/$(shell uname -r)/build
BUILD := build
MODULE_SOURCE ?= kmod
MODULE_BUILD ?= $(BUILD)/kmod/host
VERSION := $(shell cat VERSION)
JOBS := $(shell nproc)
HAVE_HEADERS := $(wildcard $(KDIR)/Makefile)
SEED ?= 1
DURATION ?= 600
ROUNDS ?= 100000

.PHONY: all module clean demo test test-kernel test-matrix test-install stress fuzz \
	fuzz-parsers bench bench-guest lint

all: command $(if $(HAVE_HEADERS)$(filter-out file,$(origin KDIR)),module)
ifeq ($(HAVE_HEADERS),)
	@echo "The module was not built: $(KDIR) has no kernel headers. Install them, or set KDIR."
endif

include tools/build.mk
include scripts/packaging/install.mk

# Kbuild writes beside its sources, so it gets a copy of them.
module:
	@test -f "$(KDIR)/Makefile" || { echo "$(KDIR) has no kernel headers" >&2; exit 1; }
	@mkdir -p $(MODULE_BUILD)
	@cp -uR $(MODULE_SOURCE)/. $(MODULE_BUILD)
	$(MAKE) -C $(KDIR) M=$(abspath $(MODULE_BUILD)) $(KBUILD_FLAGS) modules

demo:
	@scripts/deps test
	@scripts/vm --isolate 3 --copy scripts/demo -- sh /in/demo

test:
	@scripts/deps test
	@scripts/run-tests test

# It installs nothing, so that it needs no root.
test-kernel:
	@scripts/test-kernel $(if $(IMAGE),--image "$(IMAGE)") $(if $(HEADERS),--headers "$(HEADERS)")

test-matrix:
	@scripts/deps matrix
	@scripts/run-tests matrix

stress fuzz:
	@scripts/deps matrix
	@scripts/run-tests $@ --seed $(SEED) --seconds $(DURATION) --rounds $(ROUNDS)

fuzz-parsers:
	@scripts/deps fuzz
	@$(MAKE) -s -j$(JOBS) $(BUILD)/fuzz/parsers
	@scripts/fuzz-parsers 10 $(SEED)

test-install: deb rpm
	@scripts/deps install
	@scripts/test-install

bench:
	@scripts/deps bench
	@$(MAKE) -s -j$(JOBS) command $(BUILD)/benchmarks
	@scripts/bench

bench-guest:
	@scripts/deps test
	@scripts/bench-guest

lint:
	@scripts/deps lint
	@scripts/lint

clean:
	rm -rf $(BUILD)
