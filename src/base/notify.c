#include "base/notify.h"

#include "base/out.h"

void hl_warn(const struct hl_notifier *notifier, const char *format, ...)
{
	if (!notifier || !notifier->warn)
		return;
	HL_AUTO_OUT struct hl_out message = { 0 };
	va_list arguments;
	va_start(arguments, format);
	hl_out_vprintf(&message, format, arguments);
	va_end(arguments);
	const char *text = hl_out_string(&message);
	notifier->warn(notifier->context, text ? text : "out of memory");
}

void hl_warn_error(const struct hl_notifier *notifier, struct hl_error *error)
{
	if (error)
		hl_warn(notifier, "%s", error->message);
	hl_error_destroy(error);
}

void hl_progress(const struct hl_notifier *notifier, const char *task, uint64_t done, uint64_t total)
{
	if (notifier && notifier->progress)
		notifier->progress(notifier->context, task, done, total);
}
