// SPDX-License-Identifier: GPL-2.0-only
#include <linux/ctype.h>
#include <linux/hugetlb.h>
#include <linux/memory_hotplug.h>
#include <linux/module.h>
#include <linux/security.h>
#include <linux/uaccess.h>
#include <linux/vmalloc.h>
#ifdef CONFIG_ARM64
#include <asm/virt.h>
#endif

#include "compat/addresses.h"
#include "compat/marks.h"
#include "compat/symbols.h"
#include "probes.h"

typedef void *(find_fn)(unsigned long address);
typedef void offline_fn(void);

DEFINE_STATIC_CALL_NULL(pt_find_vmap_area, find_fn);
DEFINE_STATIC_CALL_NULL(pt_find_module, find_fn);
DEFINE_STATIC_CALL_NULL(pt_offline_freeze, offline_fn);
DEFINE_STATIC_CALL_NULL(pt_offline_thaw, offline_fn);

static unsigned long image_start, image_end;
static const unsigned long *aperture_pfn, *aperture_pages;
static const char *why_off;

/*
 * Pages without a mark may then belong to a guest, or to the hypervisor. Reading one ends in a
 * machine check, or in a panic at EL2, and no exception table catches either.
 */
static bool hosts_confidential_guests(void)
{
#if defined(CONFIG_INTEL_TDX_HOST) && defined(X86_FEATURE_TDX_HOST_PLATFORM)
	return boot_cpu_has(X86_FEATURE_TDX_HOST_PLATFORM);
#elif defined(CONFIG_ARM64) && defined(PT_HAVE_PAGE_OWNERS)
	return is_protected_kvm_enabled();
#else
	return false;
#endif
}

static const char *look_up(void)
{
	if (!__is_defined(PT_HAVE_PAGE_OWNERS))
		return "this kernel marks its pages in no way that we know";
	if (hosts_confidential_guests())
		return "a host of TDX or of protected KVM has pages that must not be read";
	aperture_pfn = pt_variable("aperture_pfn_start");
	aperture_pages = pt_variable("aperture_page_count");
	image_start = (unsigned long)pt_variable("_stext");
	/* Without CONFIG_KALLSYMS_ALL only text has symbols. The constants lie before this one. */
	image_end = (unsigned long)(pt_variable("__bss_stop") ?: pt_variable("_einittext"));
	if (!image_start || !image_end || !pt_bind(pt_find_vmap_area, "find_vmap_area") ||
	    !pt_bind(pt_find_module, "__module_address") ||
	    !pt_bind(pt_offline_freeze, "page_offline_freeze") ||
	    !pt_bind(pt_offline_thaw, "page_offline_thaw"))
		return pt_why_no_symbol("a function that looks up addresses was not found");
	return NULL;
}

int pt_addresses_init(void)
{
	why_off = look_up();
	return 0;
}

const char *pt_addresses_off(void)
{
	return why_off;
}

/* RHEL 8 has no security_locked_down(), and fails that probe. */
bool pt_reading_is_locked_down(void)
{
#ifdef PT_HAVE_PAGE_OWNERS
	return security_locked_down(LOCKDOWN_KCORE);
#else
	return true;
#endif
}

void pt_reading_begin(void)
{
	static_call(pt_offline_freeze)();
}

void pt_reading_end(void)
{
	static_call(pt_offline_thaw)();
}

bool pt_in_kernel_image(unsigned long address)
{
	return address >= image_start && address < image_end;
}

unsigned long pt_module_at(unsigned long address, char *name)
{
	struct module *module;

	/* Older kernels want preemption off, and newer ones RCU. */
	rcu_read_lock();
	preempt_disable();
	module = static_call(pt_find_module)(address);
	if (name)
		strscpy(name, module ? module->name : "", MODULE_NAME_LEN);
	preempt_enable();
	rcu_read_unlock();
	return (unsigned long)module;
}

struct page *pt_direct_map_page(unsigned long address)
{
	if (address < PAGE_OFFSET || address >= (unsigned long)VMALLOC_START ||
	    !virt_addr_valid((void *)address))
		return NULL;
	return pfn_to_online_page(PHYS_PFN(__pa((void *)address)));
}

/* find_vm_area() itself would follow the pointer after it has dropped the lock. */
bool pt_vmalloc_area_at(unsigned long address, struct pt_vmalloc_area *area)
{
	struct vmap_area *node = static_call(pt_find_vmap_area)(address);
	struct vm_struct *descriptor, copy;

	if (!node || copy_from_kernel_nofault(&descriptor, &node->vm, sizeof(node->vm)) ||
	    !pt_direct_map_page((unsigned long)descriptor) ||
	    copy_from_kernel_nofault(&copy, descriptor, sizeof(copy)))
		return false;
	*area = (struct pt_vmalloc_area){
		.start = (unsigned long)copy.addr,
		.end = (unsigned long)copy.addr + copy.size,
		.caller = (unsigned long)copy.caller,
		.descriptor = (unsigned long)descriptor,
		.node = (unsigned long)node,
	};
	/* Nothing but its mapping may lead to the pages of a DMA buffer. */
	return copy.flags & (VM_ALLOC | VM_DMA_COHERENT) && address >= area->start &&
	       address < area->end;
}

bool pt_page_may_be_read(struct page *page)
{
	return !PageHWPoison(page) && (PageSlab(compound_head(page)) || !PageOffline(page));
}

/* Parts of the image are freed after boot, and stay mapped there. */
bool pt_static_may_be_read(unsigned long address)
{
	struct page *page = pt_in_kernel_image(address) ?
			    pfn_to_online_page(PHYS_PFN(__pa_symbol(address))) :
			    pt_direct_map_page(address);

	return page && PageReserved(page) && !PageHWPoison(page);
}

/* That of AMD's GART may lie over RAM. /proc/kcore leaves it out too. */
static bool is_in_aperture(unsigned long pfn)
{
	return aperture_pfn && aperture_pages && pfn - *aperture_pfn < *aperture_pages;
}

/* Not users' data, nor free memory, which may be unaccepted, nor a hole in a section. */
static bool is_kernels_ram(struct page *page)
{
	struct page *head = pfn_to_page(pt_allocation_start(page));
	unsigned long flags = pt_page_flags(head);

	if (!pt_page_may_be_read(page))
		return false;
	if (PageSlab(head))
		return true;
	if (flags & BIT(PG_reserved))
		return page_is_ram(page_to_pfn(page)) && !is_in_aperture(page_to_pfn(page));
	if (flags & BIT(PG_lru))
		return false;
	return flags & BIT(PG_head) ? !PageHuge(head) : page_ref_count(head);
}

/* A stale pointer can lead anywhere, even to a device's registers, where a read has effects. */
static bool may_be_read(unsigned long address)
{
	struct page *page = pt_direct_map_page(address);
	struct pt_vmalloc_area area;

	if (page)
		return is_kernels_ram(page);
	if (pt_in_kernel_image(address))
		return pt_static_may_be_read(address);
	if (!pt_module_at(address, NULL) &&
	    !(is_vmalloc_addr((void *)address) && pt_vmalloc_area_at(address, &area)))
		return false;
	page = vmalloc_to_page((void *)address);
	return page && pfn_to_online_page(page_to_pfn(page)) && !PageHWPoison(page);
}

static bool read_ram(void *to, unsigned long address, size_t size)
{
	return may_be_read(address) && !copy_from_kernel_nofault(to, (void *)address, size);
}

unsigned long pt_peek(unsigned long address)
{
	unsigned long word;

	return IS_ALIGNED(address, sizeof(word)) && read_ram(&word, address, sizeof(word)) ?
	       word : 0;
}

u32 pt_peek_u32(unsigned long address)
{
	u32 word;

	return IS_ALIGNED(address, sizeof(word)) && read_ram(&word, address, sizeof(word)) ?
	       word : 0;
}

/* What is not plain text is no name, but whatever took a freed name's place. */
void pt_peek_name(unsigned long address, char *name, size_t size)
{
	size_t length;

	for (length = 0; length < size - 1; length++) {
		if (!read_ram(&name[length], address + length, 1) ||
		    (name[length] && (!isascii(name[length]) || !isprint(name[length])))) {
			length = 0;
			break;
		}
		if (!name[length])
			break;
	}
	name[length] = '\0';
}

/* A BL, perhaps to the module's PLT, whose entries start with ADRP and ADD. */
static unsigned long arm64_callee(unsigned long call)
{
	u32 bl = pt_peek_u32(call), adrp;
	unsigned long to = call + sign_extend64(bl, 25) * 4;

	if (bl >> 26 != 0x25)
		return 0;
	if (pt_in_kernel_image(to))
		return to;
	adrp = pt_peek_u32(to);
	return (to & ~0xfffUL) + sign_extend64((adrp >> 3 & ~3) | (adrp >> 29 & 3), 20) * SZ_4K +
	       (pt_peek_u32(to + 4) >> 10 & 0xfff);
}

static unsigned long x86_callee(unsigned long caller)
{
	struct {
		u8 opcode;
		s32 distance;
	} __packed call;

	return read_ram(&call, caller - sizeof(call), sizeof(call)) && call.opcode == 0xe8 ?
	       caller + call.distance : 0;
}

/* Another module may have been loaded in its place, but hardly with a call to an allocator. */
bool pt_caller_is_loaded(unsigned long caller)
{
	unsigned long callee;
	char name[48];

	if (pt_in_kernel_image(caller))
		return true;
	if (!pt_module_at(caller, NULL))
		return false;
	callee = IS_ENABLED(CONFIG_ARM64) ? arm64_callee(caller - 4) : x86_callee(caller);
	if (!pt_in_kernel_image(callee))
		return false;
	pt_symbol_name(callee, name, sizeof(name));
	return strstr(name, "alloc");
}

void pt_symbol_name(unsigned long address, char *name, size_t size)
{
	snprintf(name, size, "%ps", (void *)address);
	*(isdigit(*name) ? name : strchrnul(name, ' ')) = '\0';
}
