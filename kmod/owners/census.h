/* SPDX-License-Identifier: GPL-2.0-only */
/* The owner of every page. A census goes in bounded steps, and belongs to one socket. */
#ifndef PT_OWNERS_CENSUS_H
#define PT_OWNERS_CENSUS_H

#include "core/request.h"
#include "owners/pins.h"
#include "owners/search.h"
#include "owners/sites.h"

int pt_census_init(void);
void pt_census_exit(void);

/* The samples of one site whose pages are in use, and those of them that are nameless. */
struct pt_site_samples {
	struct pt_site site;
	u32 samples;
	u32 nameless;
};

/**
 * struct pt_census - one socket's census
 * @owners: with their pages so far
 * @sites: struct pt_site_samples, by the site's number
 * @pins: of the last step; NULL if they were not asked for
 * @progress: of the search
 * @percent: of the count, or of the search's pass
 * @traced_ns: how long the trace hook had been attached at the start
 * @is_complete: it takes no further step
 * @wants_search: private
 * @search: private
 * @walk: private
 */
struct pt_census {
	struct pt_owners owners;
	struct xarray sites;
	struct pt_pins *pins;
	struct pt_search_progress progress;
	u32 percent;
	u64 traced_ns;
	bool is_complete;
	bool wants_search;
	struct pt_search *search;
	struct pt_walk walk;
};

struct pt_census_request {
	bool starts;
	bool pins;
	bool search;
};

/* Each returns the census, locked, or an ERR_PTR(). The second wants it complete. */
struct pt_census *pt_census_step(struct pt_request *req, struct pt_census_request wanted);
struct pt_census *pt_census_result(struct pt_request *req);
void pt_census_unlock(void);

#endif
