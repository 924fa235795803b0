#include "base/mishap.h"

#include <stdatomic.h>

static const struct hl_error *_Atomic first;

void hl_mishap_report(const struct hl_error *error)
{
	const struct hl_error *none = NULL;
	atomic_compare_exchange_strong(&first, &none, error);
}

const struct hl_error *hl_mishap(void)
{
	return first;
}
