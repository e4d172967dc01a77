# SPDX-License-Identifier: GPL-2.0-only
# Builds the kselftests. They are static, so that they run on any test machine.
#
#   make -C selftests install [INSTALL_PATH=DIR] [KSRC=KERNEL_TREE]

ifndef KSRC
KSRC := $(shell ../scripts/testbed-tool kernel-tools)
endif
KSELFTEST := $(KSRC)/tools/testing/selftests
OUTPUT ?= ../build/selftests/host/objects
INSTALL_PATH ?= ../build/selftests/host/install

CC := $(CROSS_COMPILE)gcc
CFLAGS ?= -O1
LDFLAGS ?= -static -s
PT_CFLAGS := -Wall -Wextra -Werror -Wno-unused-parameter -Wno-sign-compare \
	-Wno-missing-field-initializers -Wno-clobbered -D_GNU_SOURCE -MMD -MP \
	-I. -I../kmod/abi/include/uapi -isystem $(KSELFTEST)

TESTS := $(basename $(wildcard *_test.c))
SCRIPTS := $(wildcard *_test.sh)
PROGRAMS := $(addprefix $(OUTPUT)/,$(basename $(wildcard *.c)))
LIBRARY := $(patsubst %.c,$(OUTPUT)/%.o,$(wildcard lib/*.c))

.PHONY: all install install-own
all: $(PROGRAMS)

$(OUTPUT)/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(PT_CFLAGS) $(CPPFLAGS) $(CFLAGS) -c -o $@ $<

$(PROGRAMS): %: %.o $(LIBRARY)
	$(CC) $(LDFLAGS) -o $@ $^

install-own: all
	rm -rf $(INSTALL_PATH)/pagetune
	install -D -t $(INSTALL_PATH)/pagetune $(PROGRAMS) $(wildcard *.sh)
	install -m 644 -t $(INSTALL_PATH)/pagetune config settings \
		../Documentation/netlink/specs/pagetune.yaml
	install -D -m 644 -t $(INSTALL_PATH)/pagetune/lib lib/tap.sh
	install -t $(INSTALL_PATH) pagetune-test
	printf 'pagetune:%s\n' $(TESTS) $(SCRIPTS) >$(INSTALL_PATH)/kselftest-list.txt

# With the kernel's own runner too.
install: install-own
	install -t $(INSTALL_PATH) $(KSELFTEST)/run_kselftest.sh
	cp -R $(KSELFTEST)/kselftest $(INSTALL_PATH)

-include $(wildcard $(OUTPUT)/*.d $(OUTPUT)/lib/*.d)
