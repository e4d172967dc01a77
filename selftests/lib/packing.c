// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include "memory.h"
#include "packing.h"
#include "system.h"

#define PIPE_PAGES	16
#define FAULTS		"/sys/module/lists/parameters/faults"

struct message *packing(int enabled)
{
	return put_u32(request(PAGETUNE_CMD_PACK_SET), PAGETUNE_A_ENABLED, enabled);
}

long pack_count(struct client *client, int attribute)
{
	if (call(client, request(PAGETUNE_CMD_PACK_GET)))
		die("cannot ask about packing: %s", client->error);
	return get_number(client->replies[0], attribute);
}

/* The pauses let the packer run even where the CPUs take turns. */
void kernel_burst(size_t size)
{
	static char *data;
	long count = size / PAGES(PIPE_PAGES), made = 0;
	int *pipes = calloc(count, sizeof(*pipes)), ends[2];

	data = data ?: calloc(PIPE_PAGES, getpagesize());
	setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 1 << 20, 1 << 20 });
	while (made < count && !pipe2(ends, O_NONBLOCK | O_CLOEXEC)) {
		pipes[made++] = ends[0];
		if (write(ends[1], data, PAGES(PIPE_PAGES)) < 0)
			count = 0;
		close(ends[1]);
		if (made % 16 == 0)
			sleep_ms(2);
	}
	while (made--)
		close(pipes[made]);
	free(pipes);
}

long free_list_faults(void)
{
	int fd = exists(FAULTS) ? -1 : open(getenv("PAGETUNE_LISTS") ?: "", O_RDONLY | O_CLOEXEC);

	if (fd >= 0 && (syscall(SYS_finit_module, fd, "", 0) || close(fd)))
		die("cannot load PAGETUNE_LISTS");
	return exists(FAULTS) ? read_number(FAULTS) : -1;
}
