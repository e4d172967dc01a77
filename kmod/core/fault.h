/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PT_CORE_FAULT_H
#define PT_CORE_FAULT_H

/*
 * Goes before everything that can fail while loading, so that tests can take each
 * way out. Gives -ECANCELED at the call that the parameter fail_step names, else 0.
 */
int pt_load_fault(void);

#endif
