#include "api/boundary.h"

static const struct hl_error *inner(const struct hotline_error *error)
{
	return (const struct hl_error *)error;
}

enum hotline_code hotline_error_code(const struct hotline_error *error)
{
	switch (inner(error)->code) {
	case HL_NOMEM:
		return HOTLINE_ERROR_NO_MEMORY;
	case HL_OS:
		return HOTLINE_ERROR_SYSTEM;
	case HL_CORRUPT:
		return HOTLINE_ERROR_CORRUPT;
	case HL_UNSUPPORTED:
		return HOTLINE_ERROR_UNSUPPORTED;
	case HL_NOT_FOUND:
		return HOTLINE_ERROR_NOT_FOUND;
	case HL_LIMIT:
		return HOTLINE_ERROR_LIMIT;
	case HL_USAGE:
		break;
	}
	return HOTLINE_ERROR_ARGUMENT;
}

int hotline_error_errno(const struct hotline_error *error)
{
	return inner(error)->os_error;
}

const char *hotline_error_message(const struct hotline_error *error)
{
	return inner(error)->message;
}

void hotline_error_free(struct hotline_error *error)
{
	hl_error_destroy((struct hl_error *)error);
}
