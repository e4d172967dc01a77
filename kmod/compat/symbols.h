/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PT_COMPAT_SYMBOLS_H
#define PT_COMPAT_SYMBOLS_H

#include <linux/static_call.h>

void pt_symbols_init(void);

/**
 * pt_symbol() - look up a private symbol by its exact name
 * @name: a function or variable of the core kernel
 *
 * Never call the result through a pointer: under IBT the kernel seals its
 * private functions, and only a direct call survives. Use pt_bind().
 *
 * Return: the address, or NULL.
 */
void *pt_symbol(const char *name);

/* The size of the function that starts at @address, or 0. */
unsigned long pt_symbol_size(unsigned long address);

/* Why no private symbol can be reached here, or else @otherwise. */
const char *pt_why_no_symbol(const char *otherwise);

/* Points a static call at a private function. Interrupts every CPU. */
#define pt_bind(call, name)						\
({									\
	typeof(STATIC_CALL_TRAMP(call)) (*__function) = pt_symbol(name);	\
									\
	if (__function)							\
		static_call_update(call, __function);			\
	!!__function;							\
})

#endif
