// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <linux/kvm.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "memory.h"
#include "system.h"
#include "vcpu.h"

#ifdef __x86_64__
#define PAGE		4096
#define FRESH_PAGES	15
#define ASKED		0x800

/* The guest's first page: its code, and at ASKED a byte that it clears when it has obeyed. */
static unsigned char *first_page;

/* In real mode. */
static const unsigned char code[] = {
	0xbb, 0x00, 0x10,		/*       mov bx, 0x1000 */
	0x80, 0x3e, 0x00, 0x08, 0x00,	/* wait: cmp byte [ASKED], 0 */
	0x74, 0xf9,			/*       je wait */
	0xc6, 0x07, 0x01,		/*       mov byte [bx], 1 */
	0x80, 0xc7, 0x10,		/*       add bh, 0x10 */
	0xc6, 0x06, 0x00, 0x08, 0x00,	/*       mov byte [ASKED], 0 */
	0xeb, 0xec,			/*       jmp wait */
};

bool has_kvm(void)
{
	return !access("/dev/kvm", R_OK | W_OK);
}

static void add_memory(int vm, int slot, void *memory, int pages)
{
	struct kvm_userspace_memory_region region = {
		.slot = slot,
		.guest_phys_addr = slot * PAGE,
		.memory_size = pages * PAGE,
		.userspace_addr = (unsigned long)memory,
	};

	if (ioctl(vm, KVM_SET_USER_MEMORY_REGION, &region))
		die("cannot give the guest memory");
}

static _Noreturn int run_vcpu(long unused)
{
	int vm = ioctl(open("/dev/kvm", O_RDWR), KVM_CREATE_VM, 0), vcpu;
	struct sched_param priority = { .sched_priority = 1 };
	struct kvm_regs registers = { .rflags = 2 };
	struct kvm_sregs segments;

	add_memory(vm, 0, first_page, 1);
	add_memory(vm, 1, map_memory(FRESH_PAGES * PAGE, MADV_NOHUGEPAGE), FRESH_PAGES);
	ioctl(vm, KVM_SET_TSS_ADDR, 0xfffbd000);
	vcpu = ioctl(vm, KVM_CREATE_VCPU, 0);
	if (ioctl(vcpu, KVM_GET_SREGS, &segments))
		die("cannot make a virtual CPU");
	segments.cs.base = 0;
	segments.cs.selector = 0;
	pin_to(last_cpu());
	if (ioctl(vcpu, KVM_SET_SREGS, &segments) || ioctl(vcpu, KVM_SET_REGS, &registers) ||
	    sched_setscheduler(0, SCHED_FIFO, &priority))
		die("cannot set the virtual CPU up");
	ioctl(vcpu, KVM_RUN, 0);
	die("the guest has stopped");
}

pid_t start_vcpu(void)
{
	pid_t task;

	change_file("/proc/sys/kernel/sched_rt_runtime_us", "-1");
	first_page = memcpy(shared_memory(PAGE), code, sizeof(code));
	task = spawn(run_vcpu, 0);
	have_vcpu_fault();
	return task;
}

void have_vcpu_fault(void)
{
	__atomic_store_n(&first_page[ASKED], 1, __ATOMIC_RELEASE);
	if (!eventually(60, !__atomic_load_n(&first_page[ASKED], __ATOMIC_ACQUIRE)))
		die("the guest is stuck");
}
#else
bool has_kvm(void)
{
	return false;
}

pid_t start_vcpu(void)
{
	die("the guest's code is for x86");
}

void have_vcpu_fault(void)
{
}
#endif
