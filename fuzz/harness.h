/* What the targets share: a scratch folder, which is also HOME and TMPDIR and is emptied after each input,
 * and a way to run hotline's commands in this process. */
#pragma once

#include "base/cursor.h"
#include "base/notify.h"

/* Each target defines this. It may fail in any way that hotline reports as an error, and in no other. */
void fuzz_one(struct hl_bytes input);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Aborts unless a promise of the code under test holds. */
#define FUZZ_CHECK(condition) ((condition) ? (void)0 : fuzz_fail(#condition, __FILE__, __LINE__))
_Noreturn void fuzz_fail(const char *condition, const char *file, int line);
/* Destroys the error, if there is one. Inputs are small, so running out of memory is a fault. */
bool fuzz_succeeds(struct hl_error *error);

/* Read all of a result, so that the sanitizer sees whether it is there. `text` may be NULL. */
void fuzz_read_text(const char *text);
void fuzz_read_bytes(struct hl_bytes bytes);
/* It does the same with warnings. */
extern const struct hl_notifier fuzz_notifier;

/* A place in the scratch folder. The string lasts until the input is done. */
const char *fuzz_path(const char *name);
/* Writes a file there, with its folders, and returns its path. */
const char *fuzz_file(const char *name, struct hl_bytes contents);

/* Runs a hotline command and drops its output. A word that begins with "./" is a place in the scratch folder.
 */
void fuzz_command(const char *line);
/* Whether to use the input in the way that has this index, of `count` ways. Its size chooses one: so it stays
 * a file that hotline can read, and most mutations keep their way. FUZZ_EVERY_WAY in the environment chooses
 * all. */
bool fuzz_chooses(struct hl_bytes input, size_t index, size_t count);
