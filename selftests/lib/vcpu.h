/* SPDX-License-Identifier: GPL-2.0-only */
/* A KVM guest of one CPU, which touches new pages whenever it is asked to, and otherwise spins. */
#ifndef SELFTESTS_LIB_VCPU_H
#define SELFTESTS_LIB_VCPU_H

#include <stdbool.h>
#include <sys/types.h>

/* Only on x86-64. */
bool has_kvm(void);
/* As a real-time task on the last CPU, which never returns to user space. */
pid_t start_vcpu(void);
/* Returns once the guest has touched one more page. There are enough for 12 calls. */
void have_vcpu_fault(void);

#endif
