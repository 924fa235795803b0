#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static const struct hl_error out_of_memory = { .code = HL_NOMEM,
					       .os_error = ENOMEM,
					       .message = "out of memory" };

struct hl_error *hl_error_nomem(void)
{
	return (struct hl_error *)&out_of_memory;
}

/* One allocation holds the error and its text. Returns NULL if memory runs out. */
HL_PRINTF(4, 0)
static struct hl_error *compose(enum hl_code code, int os_error, const char *cause, const char *format,
				va_list arguments)
{
	HL_AUTO_FREE char *context = NULL;
	if (vasprintf(&context, format, arguments) < 0) {
		context = NULL;
		return NULL;
	}
	size_t size = strlen(context) + (cause ? strlen(": ") + strlen(cause) : 0) + 1;
	struct hl_error *error = malloc(sizeof *error + size);
	if (!error)
		return NULL;
	char *message = (char *)(error + 1);
	snprintf(message, size, "%s%s%s", context, cause ? ": " : "", cause ? cause : "");
	*error = (struct hl_error){ .code = code, .os_error = os_error, .message = message };
	return error;
}

struct hl_error *hl_error_new(enum hl_code code, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	struct hl_error *error = compose(code, 0, NULL, format, arguments);
	va_end(arguments);
	return error ? error : hl_error_nomem();
}

struct hl_error *hl_error_os(int os_error, const char *format, ...)
{
	char buffer[128];
	va_list arguments;
	va_start(arguments, format);
	struct hl_error *error =
		compose(HL_OS, os_error, strerror_r(os_error, buffer, sizeof buffer), format, arguments);
	va_end(arguments);
	return error ? error : hl_error_nomem();
}

struct hl_error *hl_error_wrap(struct hl_error *cause, const char *format, ...)
{
	if (!cause)
		return NULL;
	va_list arguments;
	va_start(arguments, format);
	struct hl_error *error = compose(cause->code, cause->os_error, cause->message, format, arguments);
	va_end(arguments);
	if (!error)
		return cause;
	hl_error_destroy(cause);
	return error;
}

void hl_error_destroy(struct hl_error *error)
{
	if (error != &out_of_memory)
		free(error);
}
