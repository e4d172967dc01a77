/* SPDX-License-Identifier: GPL-2.0-only */
/* Generic netlink with no library, so that tests can also send what a library would not. */
#ifndef SELFTESTS_LIB_NETLINK_H
#define SELFTESTS_LIB_NETLINK_H

#include <linux/genetlink.h>
#include <linux/pagetune.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct message {
	struct nlmsghdr header;
	struct genlmsghdr genl;
	char payload[60000];
};

struct attrs {
	const char *data;
	int length;
};

/* @error, @replies and @datagrams describe the last answer. */
struct client {
	int fd;
	int family;
	int group;
	char error[256];
	struct attrs *replies;
	int nr_replies;
	int datagrams;
	bool interrupted;
};

/* Gives NULL while the module is not loaded. connect_client() aborts instead. */
struct client *try_connect(void);
struct client *connect_client(void);
void close_client(struct client *client);

/* There is one message, and each call starts it anew. The put functions return it. */
struct message *request(int command);
struct message *put_bytes(struct message *message, int type, const void *data, size_t size);
struct message *put_flag(struct message *message, int type);
struct message *put_u32(struct message *message, int type, uint32_t value);
struct message *put_u64(struct message *message, int type, uint64_t value);
struct message *put_text(struct message *message, int type, const char *text);
struct nlattr *begin_nest(struct message *message, int type);
struct message *end_nest(struct message *message, struct nlattr *nest);

/* These return 0 or the kernel's negative error. */
int call(struct client *client, struct message *message);
int dump(struct client *client, struct message *message);

/* The two halves of those. */
void send_message(struct client *client, struct message *message, int flags);
int read_answer(struct client *client);

void subscribe(struct client *client);

/* Has no data when nothing came in time. */
struct attrs next_event(struct client *client, int timeout_ms);

/* The payload of the @nth attribute of a type; no data when it is missing. */
struct attrs find_nth(struct attrs attrs, int type, int nth);
struct attrs find(struct attrs attrs, int type);

/* These give 0 and "" for a missing attribute. */
uint64_t get_number(struct attrs attrs, int type);
uint64_t sum_of(struct attrs attrs, int type);
const char *get_text(struct attrs attrs, int type);

#endif
