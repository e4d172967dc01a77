// SPDX-License-Identifier: GPL-2.0-only
/* in_terminal COMMAND...: runs it on a pseudo-terminal, and prints what it wrote there. */
#include <pty.h>

#include "lib/system.h"

int main(int argc, char **argv)
{
	int terminal, byte;
	FILE *screen;
	pid_t child;

	if (argc < 2)
		die("usage: in_terminal COMMAND...");
	child = forkpty(&terminal, NULL, NULL, NULL);
	if (child < 0)
		die("cannot make a terminal");
	if (!child) {
		execvp(argv[1], argv + 1);
		die("cannot run %s", argv[1]);
	}
	screen = fdopen(terminal, "r");
	while ((byte = getc(screen)) != EOF)
		putchar(byte);
	return finish(child);
}
