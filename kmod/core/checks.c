// SPDX-License-Identifier: GPL-2.0-only
#include "compat/prototypes.h"
#include "compat/shims.h"
#include "core/checks.h"
#include "core/feature.h"

static struct pt_feature isolation = { .name = "isolation" };
static struct pt_feature type_check = { .name = "type-check" };

int pt_checks_init(void)
{
	pt_feature_register(&isolation, PT_SEES_ISOLATION ? NULL :
			    "isolated CPUs cannot be seen here, so all that is noisy needs force");
	pt_feature_register(&type_check, pt_prototypes_unchecked());
	return 0;
}
