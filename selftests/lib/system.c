// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>

#include "system.h"

static struct undo_log {
	int count;
	struct {
		char path[200];
		char value[200];
	} entries[256];
} *undo;

static __attribute__((constructor(101))) void share_undo_log(void)
{
	undo = shared_memory(sizeof(*undo));
}

void die(const char *pattern, ...)
{
	const char *cause = strerror(errno);
	va_list arguments;

	va_start(arguments, pattern);
	fputs("# ", stderr);
	vfprintf(stderr, pattern, arguments);
	fprintf(stderr, " (last error: %s)\n", cause);
	va_end(arguments);
	abort();
}

static char *keep(char *text)
{
	static unsigned int next;
	static char *recent[64];

	next = (next + 1) % COUNT_OF(recent);
	free(recent[next]);
	recent[next] = text;
	return text;
}

const char *format(const char *pattern, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, pattern);
	if (vasprintf(&text, pattern, arguments) < 0)
		die("out of memory");
	va_end(arguments);
	return keep(text);
}

const char *read_text(const char *path)
{
	FILE *file = fopen(path, "re");
	char *text = NULL;
	size_t room = 0;
	ssize_t length;

	if (!file)
		die("cannot open %s", path);
	length = getdelim(&text, &room, '\0', file);
	if (ferror(file))
		die("cannot read %s", path);
	fclose(file);
	keep(text);
	while (length > 0 && isspace(text[length - 1]))
		text[--length] = '\0';
	return length > 0 ? text : "";
}

bool exists(const char *path)
{
	return !access(path, F_OK);
}

long read_number(const char *path)
{
	return atol(read_text(path));
}

long read_field(const char *path, const char *key)
{
	const char *found = strstr(format("\n%s", read_text(path)), format("\n%s", key));

	if (!found)
		die("%s has no %s", path, key);
	return atol(found + 1 + strlen(key));
}

const char *fraction_knob(void)
{
	return exists(VM "percpu_pagelist_fraction") ? VM "percpu_pagelist_fraction" :
						       VM "percpu_pagelist_high_fraction";
}

long vmstat(const char *name)
{
	return read_field("/proc/vmstat", format("%s ", name));
}

int write_text(const char *path, const char *value)
{
	int fd = open(path, O_WRONLY | O_CLOEXEC);
	int err = fd < 0 || dprintf(fd, "%s\n", value) < 0 ? -errno : 0;

	close(fd);
	return err;
}

void undo_with(const char *path, const char *value)
{
	int slot = undo->count++;

	if (slot >= COUNT_OF(undo->entries))
		die("too many changes to undo");
	snprintf(undo->entries[slot].path, sizeof(undo->entries[slot].path), "%s", path);
	snprintf(undo->entries[slot].value, sizeof(undo->entries[slot].value), "%s", value);
}

void change_file(const char *path, const char *value)
{
	const char *old = read_text(path);
	const char *choice = strchr(old, '[');

	undo_with(path, choice ? format("%.*s", (int)strcspn(choice + 1, "]"), choice + 1) : old);
	if (write_text(path, value))
		die("cannot write %s to %s", value, path);
}

void undo_changes(void)
{
	while (undo->count) {
		undo->count--;
		write_text(undo->entries[undo->count].path, undo->entries[undo->count].value);
	}
}

double seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec + now.tv_nsec / 1e9;
}

void sleep_ms(int ms)
{
	usleep(ms * 1000);
}

void pin_to(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	if (sched_setaffinity(0, sizeof(set), &set))
		die("cannot move to CPU %d", cpu);
}

int last_cpu(void)
{
	const char *list = read_text("/sys/devices/system/cpu/online");
	const char *last = list + strlen(list);

	while (last > list && isdigit(last[-1]))
		last--;
	return atoi(last);
}

const char *cpu_switch(int cpu)
{
	return format("/sys/devices/system/cpu/cpu%d/online", cpu);
}

pid_t spawn(int (*work)(long argument), long argument)
{
	pid_t child;

	fflush(NULL);
	child = fork();
	if (child < 0)
		die("cannot fork");
	if (!child) {
		int status;

		prctl(PR_SET_PDEATHSIG, SIGKILL);
		status = work(argument);
		fflush(NULL);
		_exit(status);
	}
	return child;
}

static int execute(long words)
{
	execvp(((char **)words)[0], (char **)words);
	die("cannot run %s", ((char **)words)[0]);
}

pid_t run_program(char **words)
{
	return spawn(execute, (long)words);
}

int finish(pid_t child)
{
	int status;

	if (TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0)
		die("cannot wait for a child");
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

void stop(pid_t child)
{
	kill(child, SIGKILL);
	if (finish(child) != 128 + SIGKILL)
		die("a background job ended by itself");
}

void ignore_signal(int number)
{
}

void *shared_memory(size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED)
		die("cannot map shared memory");
	return memory;
}
