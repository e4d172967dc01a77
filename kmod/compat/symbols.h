/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PT_COMPAT_SYMBOLS_H
#define PT_COMPAT_SYMBOLS_H

#include <linux/static_call.h>

void pt_symbols_init(void);

/* A private variable of the core kernel, or a function that will not be called. Or NULL. */
void *pt_variable(const char *name);

/**
 * pt_function() - look up a private function that will be called or replaced
 * @name: one that prototypes.c lists
 *
 * Never call the result through a pointer: under IBT the kernel seals its
 * private functions, and only a direct call survives. Use pt_bind().
 *
 * Return: the address, or NULL if it is missing or has another prototype.
 */
void *pt_function(const char *name);

/* The size of the function that starts at @address, or 0. */
unsigned long pt_symbol_size(unsigned long address);
/* Of the symbol that @address lies in, or 0. */
unsigned long pt_symbol_start(unsigned long address);

/* Why the last look-up failed, where there is more to say than @otherwise. */
const char *pt_why_no_symbol(const char *otherwise);

/* Points a static call at a private function. Interrupts every CPU. */
#define pt_bind(call, name)						\
({									\
	typeof(STATIC_CALL_TRAMP(call)) (*__function) = pt_function(name); \
									\
	if (__function)							\
		static_call_update(call, __function);			\
	!!__function;							\
})

#endif
