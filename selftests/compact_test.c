// SPDX-License-Identifier: GPL-2.0-only
/* The map of pageblocks, and evacuation. */
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/uio.h>

#include "lib/blocks.h"
#include "lib/fragment.h"

#define PART		(8 * MIB)
#define WINS		(modest_blocks() < 12 ? 2 : 8)

static unsigned long block_of(const void *address)
{
	return pfn_of(address) / BLOCK_PAGES * BLOCK_PAGES;
}

static int kind_at(unsigned long pfn)
{
	for_each_block(each)
		if (each->pfn == pfn)
			return each->kind;
	return 0;
}

static char *fragment_some(void)
{
	change_file(VM "compaction_proactiveness", "0");
	return fragment(modest_blocks() * HUGE_PAGE, 1);
}

/* Fails if the free blocks changed meanwhile, which leaves nothing to compare with. */
static bool count_free_blocks(long *in_map, long *in_buddyinfo)
{
	long before = free_huge_blocks(), count = 0;

	for_each_block(each)
		count += each->kind == PAGETUNE_BLOCK_KIND_FREE;
	*in_map = count;
	*in_buddyinfo = free_huge_blocks();
	return *in_buddyinfo == before;
}

CASE(the_map_agrees_with_buddyinfo)
{
	long in_map, in_buddyinfo, anonymous, movable = 0;

	fragment_some();
	ASSERT_TRUE(eventually(120, count_free_blocks(&in_map, &in_buddyinfo)));
	EXPECT_GE(1, labs(in_map - in_buddyinfo))
		TH_LOG("%ld free blocks in the map, %ld in buddyinfo", in_map, in_buddyinfo);
	for_each_block(each) {
		movable += each->movable;
		EXPECT_GE(BLOCK_PAGES, each->free + each->movable);
	}
	/* A block with a hole is not surveyed, and where blocks are large, that is much. */
	anonymous = vmstat("nr_anon_pages");
	EXPECT_LE(anonymous - (anonymous / 10 > BLOCK_PAGES ? anonymous / 10 : BLOCK_PAGES),
		  movable);
}

static char *page_in_movable_block(char *memory)
{
	/* The first pages fill the gaps in blocks that the kernel uses. */
	for (char *page = memory + modest_blocks() * HUGE_PAGE - HUGE_PAGE / 32; page > memory;
	     page -= HUGE_PAGE / 32)
		if (pfn_of(page) && kind_at(block_of(page)) == PAGETUNE_BLOCK_KIND_MOVABLE)
			return page;
	die("no block is movable");
}

CASE(blocks_with_obstacles_are_left_alone)
{
	char *memory, *page;
	int pipe_ends[2];
	unsigned long pfn;

	NEED("compact");
	memory = fragment_some();
	page = page_in_movable_block(memory);
	pfn = pfn_of(page);
	ASSERT_EQ(0, mlock(page, 1));
	EXPECT_EQ(PAGETUNE_BLOCK_KIND_MLOCKED, kind_at(block_of(page)));
	EXPECT_EQ(PAGETUNE_OUTCOME_UNSUITABLE, evacuate(nl, block_of(page)));
	EXPECT_EQ(pfn, pfn_of(page));

	page = page_in_movable_block(memory);
	ASSERT_EQ(0, pipe(pipe_ends));
	ASSERT_EQ(1, vmsplice(pipe_ends[1], &(struct iovec){ page, 1 }, 1, 0));
	EXPECT_EQ(PAGETUNE_BLOCK_KIND_PINNED, kind_at(block_of(page)));

	for_each_block(each)
		if (each->kind == PAGETUNE_BLOCK_KIND_OTHER_TYPE ||
		    each->kind >= PAGETUNE_BLOCK_KIND_SLAB)
			EXPECT_EQ(PAGETUNE_OUTCOME_UNSUITABLE, evacuate(nl, each->pfn));
	EXPECT_EQ(-EINVAL, evacuate(nl, block_of(page) + 1));
	EXPECT_EQ(-EINVAL, evacuate(nl, 1UL << 50));
	EXPECT_EQ(-EINVAL, evacuate(nl, -BLOCK_PAGES));
}

/* Taking a block of another type would make it Movable, the second column. */
static long blocks_of_movable_type(void)
{
	char *text = strstr(read_text("/proc/pagetypeinfo"), "Number of blocks type");
	long total = 0, blocks;

	while ((text = strchr(text + 1, '\n')) &&
	       sscanf(text, " Node 0, zone %*s %*d %ld", &blocks) == 1)
		total += blocks;
	return total;
}

static int win_and_wait(long ready)
{
	if (win_blocks(connect_client(), WINS) == WINS && write(ready, "", 1) == 1)
		pause();
	return 1;
}

CASE(wins_are_held_and_given_back_on_kill)
{
	long before, movable;
	int pipe_ends[2];
	pid_t compactor;
	char byte;

	NEED("compact");
	fragment_some();
	ASSERT_EQ(0, pipe(pipe_ends));
	ASSERT_DONE(call(nl, request(PAGETUNE_CMD_DRAIN)));
	before = free_huge_blocks();
	movable = blocks_of_movable_type();
	compactor = spawn(win_and_wait, pipe_ends[1]);
	close(pipe_ends[1]);
	ASSERT_EQ(1, read(pipe_ends[0], &byte, 1));
	EXPECT_GE(before + WINS / 4, free_huge_blocks());
	EXPECT_EQ(-EBUSY, evacuate(nl, block_of(&byte)));
	/* While they are held: __free_one_page() gives a free buddy the type of a freed block. */
	EXPECT_LT(0, movable);
	EXPECT_GE(movable, blocks_of_movable_type());

	before = free_huge_blocks();
	stop(compactor);
	EXPECT_LE(before + WINS, free_huge_blocks());
}

CASE(releasing_and_unloading_give_wins_back)
{
	struct client *monitor = connect_client();
	long before;

	NEED("compact");
	fragment_some();
	ASSERT_EQ(WINS / 2, win_blocks(nl, WINS / 2));
	before = free_huge_blocks();
	subscribe(monitor);
	ASSERT_DONE(call(nl, request(PAGETUNE_CMD_RELEASE)));
	EXPECT_EQ(WINS / 2, get_number(next_event(monitor, 0), PAGETUNE_A_EVENT_VALUE));
	EXPECT_LE(before + WINS / 2, free_huge_blocks());

	ASSERT_EQ(WINS / 2, win_blocks(nl, WINS / 2));
	before = free_huge_blocks();
	ASSERT_EQ(0, unload_module());
	EXPECT_LE(before + WINS / 2, free_huge_blocks());
}

/* Of node 0, in bytes. */
static long high_watermarks(void)
{
	char *text = (char *)read_text("/proc/zoneinfo");
	long pages, total = 0;
	int node = 0;

	while (text) {
		char *line = strsep(&text, "\n");

		if (sscanf(line, "Node %d", &node) != 1 && !node &&
		    sscanf(line, " high %ld", &pages) == 1)
			total += pages;
	}
	return total * getpagesize();
}

CASE(evacuation_keeps_a_margin_above_the_watermarks)
{
	long guess, free_memory;
	unsigned long block;

	NEED("compact");
	SKIP_UNLESS(getenv("PAGETUNE_DISPOSABLE"), "reserves most of the machine's memory");
	block = block_of(page_in_movable_block(fragment_some()));
	free_memory = free_memory_less(0);
	guess = free_memory / 1024 / 4;
	change_file(VM "min_free_kbytes", format("%ld", guess));
	/* At nine tenths of what is free, only the margin is in the way. */
	change_file(VM "min_free_kbytes",
		    format("%.0f", 0.9 * guess * free_memory / high_watermarks()));
	EXPECT_EQ(PAGETUNE_OUTCOME_LOW_MEMORY, evacuate(nl, block));
}

/* @blocks has, for each kind of memory, the block of one of its pages. */
static struct {
	long rounds;
	unsigned long blocks[3];
} *checked;

#define READ_SHARED(value) __atomic_load_n(&(value), __ATOMIC_RELAXED)

static uint64_t *map_part(int flags, int fd)
{
	uint64_t *part = mmap(NULL, PART, PROT_READ | PROT_WRITE, flags, fd, 0);

	if (part == MAP_FAILED)
		die("cannot map memory");
	madvise(part, PART, MADV_NOHUGEPAGE);
	return part;
}

/* Checks one word of each cache line in three kinds of memory, and writes its successor. */
static int keep_checking(long unused)
{
	int fd = open(getenv("PAGETUNE_DISK") ?: "/tmp", O_TMPFILE | O_RDWR, 0600);
	uint64_t *parts[] = {
		map_part(MAP_PRIVATE | MAP_ANONYMOUS, -1), map_part(MAP_SHARED | MAP_ANONYMOUS, -1),
		map_part(MAP_SHARED, ftruncate(fd, PART) ? -1 : fd),
	};

	pin_to(home.cpu);
	for (uint64_t round = 0; ; round++) {
		for (size_t word = 0; word < PART / 8; word += 8) {
			for (int i = 0; i < COUNT_OF(parts); i++) {
				if (parts[i][word] != round * (word + i + 1))
					return 1;
				parts[i][word] += word + i + 1;
			}
		}
		if (round % 2)
			fsync(fd);
		for (int i = 0; i < COUNT_OF(parts); i++)
			checked->blocks[i] = block_of((char *)parts[i] + round * MIB % PART);
		__atomic_add_fetch(&checked->rounds, 1, __ATOMIC_RELEASE);
	}
}

static int keep_plugging(long block)
{
	while (set_block(block, false) || !set_block(block, true))
		sleep_ms(500);
	return 1;
}

static bool evacuates_checked(int kind)
{
	unsigned long block = READ_SHARED(checked->blocks[kind]);

	return block && evacuate(nl, block) == PAGETUNE_OUTCOME_WON;
}

CASE(data_survives_compaction_beside_hotplug)
{
	struct movable movable = find_movable();
	pid_t checker, plugger;
	long seen;

	NEED("compact");
	SKIP_UNLESS(movable.count, "needs a Movable zone");
	checked = shared_memory(sizeof(*checked));
	checker = spawn(keep_checking, 0);
	ASSERT_TRUE(eventually(120, READ_SHARED(checked->rounds)));
	plugger = spawn(keep_plugging, movable.blocks[0]);
	for (int round = 0; round < 3; round++) {
		for (int kind = 0; kind < COUNT_OF(checked->blocks); kind++) {
			EXPECT_TRUE(eventually(120, evacuates_checked(kind)))
				TH_LOG("memory of kind %d never moved", kind);
		}
		win_blocks(nl, 12);
		ASSERT_DONE(call(nl, request(PAGETUNE_CMD_RELEASE)));
	}
	seen = READ_SHARED(checked->rounds);
	EXPECT_TRUE(eventually(120, READ_SHARED(checked->rounds) >= seen + 2));
	stop(plugger);
	stop(checker);
}

CASE(offlining_takes_wins_back)
{
	struct movable movable = find_movable();
	char *memory = map_memory(HUGE_PAGE, MADV_NOHUGEPAGE);

	NEED("compact");
	SKIP_UNLESS(movable.count, "needs a Movable zone");
	bind_to_node(memory, HUGE_PAGE, movable.node);
	touch(memory, HUGE_PAGE / 2);
	ASSERT_EQ(PAGETUNE_OUTCOME_WON, evacuate(nl, block_of(memory)));
	munmap(memory, HUGE_PAGE);
	EXPECT_EQ(0, set_blocks(&movable, false));
}

TEST_HARNESS_MAIN
