// SPDX-License-Identifier: GPL-2.0-only
#include <poll.h>
#include <sys/socket.h>

#include "module.h"
#include "netlink.h"
#include "system.h"

struct message *request(int command)
{
	static struct message message;

	message.header = (struct nlmsghdr){ .nlmsg_len = NLMSG_LENGTH(GENL_HDRLEN) };
	message.genl = (struct genlmsghdr){ .cmd = command, .version = PAGETUNE_FAMILY_VERSION };
	return &message;
}

static struct nlattr *end_of(struct message *message)
{
	return (struct nlattr *)((char *)message + message->header.nlmsg_len);
}

struct message *put_bytes(struct message *message, int type, const void *data, size_t size)
{
	struct nlattr *attr = end_of(message);

	if (message->header.nlmsg_len + NLA_HDRLEN + NLA_ALIGN(size) > sizeof(*message))
		die("the message is full");
	*attr = (struct nlattr){ .nla_len = NLA_HDRLEN + size, .nla_type = type };
	memset(attr + 1, 0, NLA_ALIGN(size));
	memcpy(attr + 1, data, size);
	message->header.nlmsg_len += NLA_ALIGN(attr->nla_len);
	return message;
}

struct message *put_flag(struct message *message, int type)
{
	return put_bytes(message, type, "", 0);
}

struct message *put_u32(struct message *message, int type, uint32_t value)
{
	return put_bytes(message, type, &value, sizeof(value));
}

struct message *put_u64(struct message *message, int type, uint64_t value)
{
	return put_bytes(message, type, &value, sizeof(value));
}

struct message *put_text(struct message *message, int type, const char *text)
{
	return put_bytes(message, type, text, strlen(text) + 1);
}

struct nlattr *begin_nest(struct message *message, int type)
{
	struct nlattr *nest = end_of(message);

	put_flag(message, type | NLA_F_NESTED);
	return nest;
}

struct message *end_nest(struct message *message, struct nlattr *nest)
{
	nest->nla_len = (char *)end_of(message) - (char *)nest;
	return message;
}

struct attrs find_nth(struct attrs attrs, int type, int nth)
{
	while (attrs.length >= NLA_HDRLEN) {
		const struct nlattr *attr = (const struct nlattr *)attrs.data;

		if (attr->nla_len < NLA_HDRLEN || attr->nla_len > attrs.length)
			die("the kernel sent a malformed attribute");
		if ((attr->nla_type & NLA_TYPE_MASK) == type && !nth--)
			return (struct attrs){ (char *)(attr + 1), attr->nla_len - NLA_HDRLEN };
		attrs.data += NLA_ALIGN(attr->nla_len);
		attrs.length -= NLA_ALIGN(attr->nla_len);
	}
	return (struct attrs){};
}

struct attrs find(struct attrs attrs, int type)
{
	return find_nth(attrs, type, 0);
}

static uint64_t to_number(struct attrs found)
{
	uint64_t wide = 0;

	if (found.length == sizeof(uint16_t))
		return *(const uint16_t *)found.data;
	if (found.length == sizeof(uint32_t))
		return *(const uint32_t *)found.data;
	if (found.length == sizeof(wide))
		memcpy(&wide, found.data, sizeof(wide));
	return wide;
}

uint64_t get_number(struct attrs attrs, int type)
{
	return to_number(find(attrs, type));
}

uint64_t sum_of(struct attrs attrs, int type)
{
	uint64_t sum = 0;

	for (int nth = 0; find_nth(attrs, type, nth).data; nth++)
		sum += to_number(find_nth(attrs, type, nth));
	return sum;
}

const char *get_text(struct attrs attrs, int type)
{
	return find(attrs, type).data ?: "";
}

static void forget_answer(struct client *client)
{
	while (client->nr_replies)
		free((char *)client->replies[--client->nr_replies].data);
	client->error[0] = '\0';
	client->datagrams = 0;
	client->interrupted = false;
}

static void add_reply(struct client *client, const struct nlmsghdr *header)
{
	int length = header->nlmsg_len - NLMSG_LENGTH(GENL_HDRLEN);
	char *copy = malloc(length + 1);

	client->replies = reallocarray(client->replies, client->nr_replies + 1,
				       sizeof(*client->replies));
	if (!copy || !client->replies)
		die("out of memory");
	memcpy(copy, (char *)NLMSG_DATA(header) + GENL_HDRLEN, length);
	client->replies[client->nr_replies++] = (struct attrs){ copy, length };
}

static int read_status(struct client *client, const struct nlmsghdr *header)
{
	int fixed = header->nlmsg_type == NLMSG_ERROR ? sizeof(struct nlmsgerr) : sizeof(int);
	struct attrs details = {
		(char *)NLMSG_DATA(header) + fixed, header->nlmsg_len - NLMSG_LENGTH(fixed)
	};

	if (header->nlmsg_flags & NLM_F_ACK_TLVS)
		snprintf(client->error, sizeof(client->error), "%s",
			 get_text(details, NLMSGERR_ATTR_MSG));
	return *(int *)NLMSG_DATA(header);
}

/* Returns 1 while the answer goes on. */
static int read_datagram(struct client *client)
{
	static struct nlmsghdr buffer[4096];
	struct nlmsghdr *header = buffer;
	int length = TEMP_FAILURE_RETRY(recv(client->fd, buffer, sizeof(buffer), 0));

	if (length < 0)
		return -errno;
	client->datagrams++;
	for (; NLMSG_OK(header, length); header = NLMSG_NEXT(header, length)) {
		client->interrupted |= header->nlmsg_flags & NLM_F_DUMP_INTR;
		if (header->nlmsg_type == NLMSG_ERROR || header->nlmsg_type == NLMSG_DONE)
			return read_status(client, header);
		add_reply(client, header);
	}
	return 1;
}

int read_answer(struct client *client)
{
	int status;

	forget_answer(client);
	do
		status = read_datagram(client);
	while (status > 0);
	return status;
}

void send_message(struct client *client, struct message *message, int flags)
{
	message->header.nlmsg_type = client->family;
	message->header.nlmsg_flags = NLM_F_REQUEST | flags;
	if (send(client->fd, message, message->header.nlmsg_len, 0) < 0)
		die("cannot send");
}

int call(struct client *client, struct message *message)
{
	send_message(client, message, NLM_F_ACK);
	return read_answer(client);
}

int dump(struct client *client, struct message *message)
{
	send_message(client, message, NLM_F_DUMP);
	return read_answer(client);
}

static void set_option(struct client *client, int option, int value)
{
	if (setsockopt(client->fd, SOL_NETLINK, option, &value, sizeof(value)))
		die("cannot set netlink option %d", option);
}

struct client *try_connect(void)
{
	struct client *client;
	struct attrs groups;

	/* Asking for a missing family would start modprobe. */
	if (!module_loaded())
		return NULL;
	client = calloc(1, sizeof(*client));
	client->fd = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_GENERIC);
	set_option(client, NETLINK_EXT_ACK, 1);
	set_option(client, NETLINK_CAP_ACK, 1);
	client->family = GENL_ID_CTRL;
	if (call(client, put_text(request(CTRL_CMD_GETFAMILY), CTRL_ATTR_FAMILY_NAME,
				  PAGETUNE_FAMILY_NAME))) {
		close_client(client);
		return NULL;
	}
	groups = find(client->replies[0], CTRL_ATTR_MCAST_GROUPS);
	client->family = get_number(client->replies[0], CTRL_ATTR_FAMILY_ID);
	client->group = get_number(find(groups, 1), CTRL_ATTR_MCAST_GRP_ID);
	return client;
}

struct client *connect_client(void)
{
	struct client *client = try_connect();

	if (!client)
		die("the netlink family is missing");
	return client;
}

void close_client(struct client *client)
{
	close(client->fd);
	forget_answer(client);
	free(client->replies);
	free(client);
}

void subscribe(struct client *client)
{
	set_option(client, NETLINK_ADD_MEMBERSHIP, client->group);
}

struct attrs next_event(struct client *client, int timeout_ms)
{
	struct pollfd waiting = { .fd = client->fd, .events = POLLIN };

	forget_answer(client);
	if (poll(&waiting, 1, timeout_ms) != 1 || read_datagram(client) != 1)
		return (struct attrs){};
	return client->replies[0];
}
