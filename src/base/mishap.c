#include "base/mishap.h"

#include <stdatomic.h>
#include <stdbool.h>

static atomic_bool are_heeded;
static const struct hl_error *_Atomic first;

void hl_mishaps_heed(void)
{
	are_heeded = true;
}

void hl_mishap_report(const struct hl_error *error)
{
	const struct hl_error *none = NULL;
	if (are_heeded)
		atomic_compare_exchange_strong(&first, &none, error);
}

struct hl_error *hl_mishap_nomem(void)
{
	hl_mishap_report(hl_error_nomem());
	return hl_error_nomem();
}

const struct hl_error *hl_mishap(void)
{
	return first;
}
