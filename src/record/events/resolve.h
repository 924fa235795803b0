/* From the spelling of one event to what it counts. */
#pragma once

#include "record/events/pmu.h"

/* WORD/TERMS/MODIFIERS, or WORD alone; then any modifiers are still part of the word. */
struct hl_event_spelling {
	const char *text; /* all of it */
	const char *word, *terms, *modifiers;
};

/* Appends the events that one spelling stands for, each in no group. */
struct hl_error *hl_event_resolve(struct hl_selection *selection, const struct hl_pmus *pmus,
				  const struct hl_event_spelling *spelling) HL_MUST_USE;
