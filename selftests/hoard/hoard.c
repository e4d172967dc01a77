// SPDX-License-Identifier: GPL-2.0-only
/*
 * A driver that takes known amounts of memory in the ways that real ones do, and gives all of it
 * back when it is unloaded. Write "WAY MIB" to the parameter take.
 */
#include <linux/dma-mapping.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/platform_device.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>
#include <linux/xarray.h>
#if __has_include("net/page_pool/helpers.h")
#include <net/page_pool/helpers.h>
#else
#include <net/page_pool.h>
#endif

#define UNIT		(16 * PAGE_SIZE)
#define UNIT_PAGES	(UNIT / PAGE_SIZE)
#define TABLE_SLOTS	(MAX_ORDER_NR_PAGES * PAGE_SIZE / sizeof(void *))
/* An object leaves room in its slot for the free pointer and for KASAN's red zone. */
#define OBJECT_SIZE	(PAGE_SIZE - 512)

/* Each call of @take keeps @size bytes, and returns what @give_back needs, or NULL. */
struct way {
	const char *name;
	size_t size;
	void *(*take)(void);
	void (*give_back)(void *thing);
	/* Whether only the way's own structure leads to the memory, or nothing at all. */
	bool hides;
	unsigned long *things;
	unsigned long count;
};

/* As a network driver has its rings: reached from the device, and pointing at its own code. */
struct adapter {
	void *(*refill)(void);
	struct xarray pages;
};

struct list_node {
	struct list_head link;
	struct page *page;
};

static struct platform_device *device;
static struct kmem_cache *cache;
static struct page_pool *pool;
static void *early_area;
static LIST_HEAD(by_lru);
static LIST_HEAD(by_content);
static LIST_HEAD(by_node);
static struct hlist_head by_hash[4];

static unsigned long early_mib;
module_param(early_mib, ulong, 0444);
MODULE_PARM_DESC(early_mib, "vmalloc so much from init text, which is then freed");

static noinline void *take_page(void)
{
	struct page *page = alloc_page(GFP_KERNEL);

	/* Not a tail call, so that this function is on the stack. */
	barrier();
	return page;
}

static void free_one_page(void *page)
{
	__free_page(page);
}

static void *take_zeroed(void)
{
	return alloc_page(GFP_KERNEL | __GFP_ZERO);
}

static noinline void churn(void)
{
	__free_page(alloc_page(GFP_KERNEL | __GFP_NOFAIL));
}

/* Four pages come and go for each that stays. */
static noinline void *take_amid_churn(void)
{
	int i;

	for (i = 0; i < 4; i++)
		churn();
	return take_page();
}

static void *take_high_order(void)
{
	return (void *)__get_free_pages(GFP_KERNEL, get_order(UNIT));
}

static void free_high_order(void *address)
{
	free_pages((unsigned long)address, get_order(UNIT));
}

static void *take_compound(void)
{
	return alloc_pages(GFP_KERNEL | __GFP_COMP, get_order(UNIT));
}

static void free_compound(void *page)
{
	__free_pages(page, get_order(UNIT));
}

static void *take_second_half(void)
{
	struct page *page = alloc_pages(GFP_KERNEL, 1);

	if (!page)
		return NULL;
	split_page(page, 1);
	__free_page(page);
	return page + 1;
}

static void free_bulk(void *thing)
{
	struct page **pages = thing;
	int i;

	for (i = 0; i < UNIT_PAGES && pages[i]; i++)
		__free_page(pages[i]);
	kfree(pages);
}

static noinline void *take_bulk(void)
{
	struct page **pages = kcalloc(UNIT_PAGES, sizeof(*pages), GFP_KERNEL);

#ifdef alloc_pages_bulk
	while (pages && alloc_pages_bulk(GFP_KERNEL, UNIT_PAGES, pages) < UNIT_PAGES)
#else
	while (pages && alloc_pages_bulk_array(GFP_KERNEL, UNIT_PAGES, pages) < UNIT_PAGES)
#endif
		cond_resched();
	return pages;
}

static void *take_kmalloc(void)
{
	return kmalloc(UNIT, GFP_KERNEL);
}

static void free_kmalloc(void *address)
{
	kfree(address);
}

static void *take_dma(void)
{
	dma_addr_t bus, *buffer = dma_alloc_coherent(&device->dev, UNIT, &bus, GFP_KERNEL);

	if (buffer)
		*buffer = bus;
	return buffer;
}

static void free_dma(void *address)
{
	dma_free_coherent(&device->dev, UNIT, address, *(dma_addr_t *)address);
}

static void *take_on_lru_list(void)
{
	struct page *page = take_page();

	if (page)
		list_add(&page->lru, &by_lru);
	return page;
}

static void free_from_lru_list(void *page)
{
	list_del(&((struct page *)page)->lru);
	__free_page(page);
}

static void *take_on_own_list(void)
{
	struct page *page = take_page();

	if (page)
		list_add(page_address(page), &by_content);
	return page;
}

/* The link is in the second page, which has no mark of its own. */
static void *take_hashed(void)
{
	void *address = take_high_order();
	static unsigned int count;

	if (address)
		hlist_add_head(address + PAGE_SIZE, &by_hash[count++ % ARRAY_SIZE(by_hash)]);
	return address;
}

static void *take_with_node(void)
{
	struct list_node *node = kzalloc(sizeof(*node), GFP_KERNEL | __GFP_NOFAIL);

	node->page = alloc_page(GFP_KERNEL | __GFP_NOFAIL);
	list_add(&node->link, &by_node);
	return node;
}

static void free_with_node(void *node)
{
	__free_page(((struct list_node *)node)->page);
	kfree(node);
}

static void *take_for_adapter(void)
{
	struct adapter *adapter = platform_get_drvdata(device);
	struct page *page = take_page();
	static unsigned long index;

	if (page)
		xa_store(&adapter->pages, index++, page, GFP_KERNEL);
	return page;
}

static noinline void *take_vmalloc(void)
{
	void *area = vmalloc(4 * UNIT);

	barrier();
	return area;
}

static void free_vmalloc(void *area)
{
	vfree(area);
}

static void *take_from_pool(void)
{
	if (!IS_ENABLED(CONFIG_PAGE_POOL) || IS_ERR_OR_NULL(pool))
		return NULL;
	return page_pool_alloc_pages(pool, GFP_KERNEL);
}

static void free_to_pool(void *page)
{
	if (IS_ENABLED(CONFIG_PAGE_POOL))
		page_pool_put_full_page(pool, page, false);
}

static void *take_object(void)
{
	return kmem_cache_alloc(cache, GFP_KERNEL);
}

static void free_object(void *object)
{
	kmem_cache_free(cache, object);
}

static struct way ways[] = {
	{ "pages", PAGE_SIZE, take_page, free_one_page },
	{ "zeroed", PAGE_SIZE, take_zeroed, free_one_page },
	{ "high-order", UNIT, take_high_order, free_high_order },
	{ "compound", UNIT, take_compound, free_compound },
	{ "split", PAGE_SIZE, take_second_half, free_one_page },
	{ "bulk", UNIT, take_bulk, free_bulk },
	{ "kmalloc", UNIT, take_kmalloc, free_kmalloc },
	{ "dma", UNIT, take_dma, free_dma },
	{ "lru-list", PAGE_SIZE, take_on_lru_list, free_from_lru_list, true },
	{ "own-list", PAGE_SIZE, take_on_own_list, free_one_page, true },
	{ "hashed", UNIT, take_hashed, free_high_order, true },
	{ "nodes", PAGE_SIZE, take_with_node, free_with_node, true },
	{ "adapter", PAGE_SIZE, take_for_adapter, free_one_page, true },
	{ "vmalloc", 4 * UNIT, take_vmalloc, free_vmalloc },
	{ "page-pool", PAGE_SIZE, take_from_pool, free_to_pool },
	{ "slab", PAGE_SIZE, take_object, free_object },
	{ "lost", PAGE_SIZE, take_amid_churn, free_one_page, true },
};

static int take(struct way *way, unsigned long mib)
{
	unsigned long count = (mib << 20) / way->size;

	if (way->things || count > TABLE_SLOTS)
		return -EINVAL;
	way->things = kcalloc(count, sizeof(*way->things), GFP_KERNEL);
	while (way->things && way->count < count) {
		unsigned long thing = (unsigned long)way->take();

		if (!thing)
			break;
		way->things[way->count++] = way->hides ? ~thing : thing;
		cond_resched();
	}
	return way->count == count ? 0 : -ENOMEM;
}

static void give_back(struct way *way)
{
	while (way->count) {
		unsigned long thing = way->things[--way->count];

		way->give_back((void *)(way->hides ? ~thing : thing));
		cond_resched();
	}
	/* The next test gets the same pages, and this table would still point at all of them. */
	kfree_sensitive(way->things);
	way->things = NULL;
}

/* A size of 0 gives back. Some ways leave their list broken then, and cannot take again. */
static int set_take(const char *text, const struct kernel_param *unused)
{
	unsigned long mib;
	struct way *way;
	char name[16];

	if (!cache || sscanf(text, "%15s %lu", name, &mib) != 2)
		return -EINVAL;
	for (way = ways; way < ways + ARRAY_SIZE(ways); way++) {
		if (strcmp(way->name, name))
			continue;
		if (mib)
			return take(way, mib);
		give_back(way);
		return 0;
	}
	return -EINVAL;
}

static const struct kernel_param_ops take_ops = { .set = set_take };
module_param_cb(take, &take_ops, NULL, 0200);

/* A cache with a constructor is never merged with another, and so keeps its name. */
static void construct(void *object)
{
}

static int __init hoard_init(void)
{
	struct adapter *adapter = kzalloc(sizeof(*adapter), GFP_KERNEL | __GFP_NOFAIL);
	struct page_pool_params parameters = { .pool_size = 16, .nid = NUMA_NO_NODE };

	device = platform_device_register_simple("hoard", 0, NULL, 0);
	if (IS_ERR(device)) {
		kfree(adapter);
		return PTR_ERR(device);
	}
	adapter->refill = take_for_adapter;
	xa_init(&adapter->pages);
	platform_set_drvdata(device, adapter);
	dma_coerce_mask_and_coherent(&device->dev, DMA_BIT_MASK(64));
	early_area = early_mib ? vzalloc(early_mib << 20) : NULL;
	cache = kmem_cache_create("hoard_objects", OBJECT_SIZE, 0, 0, construct);
	parameters.dev = &device->dev;
	pool = IS_ENABLED(CONFIG_PAGE_POOL) ? page_pool_create(&parameters) : NULL;
	return 0;
}

static void __exit hoard_exit(void)
{
	struct adapter *adapter = platform_get_drvdata(device);
	int i;

	for (i = 0; i < ARRAY_SIZE(ways); i++)
		give_back(&ways[i]);
	if (IS_ENABLED(CONFIG_PAGE_POOL) && !IS_ERR_OR_NULL(pool))
		page_pool_destroy(pool);
	kmem_cache_destroy(cache);
	vfree(early_area);
	xa_destroy(&adapter->pages);
	kfree(adapter);
	platform_device_unregister(device);
}

module_init(hoard_init);
module_exit(hoard_exit);
MODULE_DESCRIPTION("Holds known amounts of memory, for pagetune's tests and benchmarks");
MODULE_LICENSE("GPL");
