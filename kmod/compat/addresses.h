/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What a kernel address lies in, and reading it without a reference. Any address may be
 * given. What is read may have been freed, and so is a hint. Needs the zones lock.
 */
#ifndef PT_COMPAT_ADDRESSES_H
#define PT_COMPAT_ADDRESSES_H

#include <linux/mm.h>

int pt_addresses_init(void);
/* Returns NULL, or why the rest cannot be used. */
const char *pt_addresses_off(void);

bool pt_in_kernel_image(unsigned long address);

/*
 * The address of the struct module, or 0. @name may be NULL, and otherwise has room for
 * MODULE_NAME_LEN. For any context, and without the zones lock.
 */
unsigned long pt_module_at(unsigned long address, char *name);

/* The online page that an address of the direct map lies in, or NULL. */
struct page *pt_direct_map_page(unsigned long address);

/* @descriptor and @node are its struct vm_struct and its struct vmap_area. */
struct pt_vmalloc_area {
	unsigned long start;
	unsigned long end;
	unsigned long caller;
	unsigned long descriptor;
	unsigned long node;
};

/* For vmap() and ioremap(), whose areas do not own their pages, it fills @area and gives false. */
bool pt_vmalloc_area_at(unsigned long address, struct pt_vmalloc_area *area);

/* False if the code that a return address was in has gone, as a module's init text does. */
bool pt_caller_is_loaded(unsigned long caller);

/* These read only RAM that may be touched, and give 0 or "" for all else. */
unsigned long pt_peek(unsigned long address);
u32 pt_peek_u32(unsigned long address);
void pt_peek_name(unsigned long address, char *name, size_t size);

#define pt_peek_member(address, type, member) pt_peek((address) + offsetof(type, member))

/* Gives "" and never an address. Needs no lock. */
void pt_symbol_name(unsigned long address, char *name, size_t size);

/* Whether lockdown forbids /proc/kcore now. Needs no lock. */
bool pt_reading_is_locked_down(void);

/* From before a page is judged until it has been read, so that virtio-mem cannot unplug it. */
void pt_reading_begin(void);
void pt_reading_end(void);

/* For a page that is known to be the kernel's: false if it is poisoned or offline. */
bool pt_page_may_be_read(struct page *page);
/* The same for the kernel's image, and the first chunk of per-CPU data. */
bool pt_static_may_be_read(unsigned long address);

#endif
