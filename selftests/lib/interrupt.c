// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <signal.h>
#include <sys/inotify.h>

#include "interrupt.h"
#include "system.h"

static const char *watched;

/* The kernel sends the signal itself, from inside the write. The watch outlives the exec. */
static int run_watched(long command)
{
	char **words = (char **)command;
	int fd = inotify_init();

	if (inotify_add_watch(fd, watched, IN_MODIFY | IN_ONESHOT) < 0 ||
	    fcntl(fd, F_SETFL, O_ASYNC) || fcntl(fd, F_SETOWN, getpid()) ||
	    fcntl(fd, F_SETSIG, SIGINT))
		die("cannot watch %s", watched);
	execvp(words[0], words);
	die("cannot run %s", words[0]);
}

int interrupt_at_write(const char *path, char **command)
{
	watched = path;
	return finish(spawn(run_watched, (long)command));
}
