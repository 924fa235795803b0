/* Unoptimised code gives each variable one place for the whole function. That place is valid only once the
 * prologue has built the frame and stored the parameters in it. */
#pragma once

#include "probe/site.h"

/* Whether the compiler optimised the function that `site` lies in. */
bool hl_site_is_optimised(const struct hl_site *site);
bool hl_site_is_at_entry(const struct hl_site *site);
bool hl_site_is_in_prologue(const struct hl_site *site);
/* Moves a site at the entry of an unoptimised function to the end of its prologue. */
void hl_site_pass_prologue(struct hl_probe_target *target, struct hl_site *site);
