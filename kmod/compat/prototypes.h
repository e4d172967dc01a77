/* SPDX-License-Identifier: GPL-2.0-only */
/* The prototype of every private function and tracepoint that the module uses. */
#ifndef PT_COMPAT_PROTOTYPES_H
#define PT_COMPAT_PROTOTYPES_H

#include "compat/btf.h"

/* Compares them all with the running kernel's. Once, while loading. */
void pt_prototypes_check(struct pt_btf_functions functions);
/* Why that could not be done, or NULL. */
const char *pt_prototypes_unchecked(void);

/*
 * Why a function or tracepoint must not be used, or NULL. BTF is a veto: what it lacks is
 * taken to be as in the kernels of this shape that were read.
 */
const char *pt_prototype_mismatch(const char *name);

#endif
