/* SPDX-License-Identifier: GPL-2.0-only */
/* Memory that a request borrows for a while, and must return before anything is killed. */
#ifndef PT_CORE_LOAN_H
#define PT_CORE_LOAN_H

#include "core/request.h"

int pt_loans_init(void);

/* Refuses to take over half of the free memory that the kernel can use. Takes the zones lock. */
int pt_loan_check(struct pt_request *req, u64 pages);

/* The loan ends once the memory is freed. Allocations for it must not call the OOM killer. */
void pt_loan_begin(void);
void pt_loan_end(void);

/* As pt_checkpoint(), and it also fails once the memory is wanted back. */
int pt_loan_checkpoint(struct pt_request *req);

#endif
