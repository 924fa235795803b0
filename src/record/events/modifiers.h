/* The letters after an event's colon, as in "cycles:upp". */
#pragma once

#include "record/events/selection.h"

bool hl_are_modifiers(const char *letters);
/* Adds to the modifiers that the event has. `leads` is false for a group's later members. */
struct hl_error *hl_modifiers_apply(const char *letters, bool leads, struct hl_selected_event *event)
	HL_MUST_USE;
