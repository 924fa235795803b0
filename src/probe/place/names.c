#include "probe/place/names.h"

#include <ctype.h>
#include <fnmatch.h>

#include "base/text.h"
#include "binary/demangle.h"

static const char anonymous[] = "(anonymous namespace)::";

bool hl_is_mangled(const char *linked_name)
{
	return hl_starts_with(linked_name, "_Z") || hl_starts_with(linked_name, "_R");
}

const char *hl_source_name(struct hl_arena *arena, const char *linked_name)
{
	HL_AUTO_OUT struct hl_out name = { 0 };
	return hl_demangle(linked_name, &name) ? hl_arena_copy(arena, name.data, name.size) : linked_name;
}

bool hl_has_wildcard(const char *pattern)
{
	return strpbrk(pattern, "*?[") && !strstr(pattern, "operator") && !strstr(pattern, ".(*");
}

static bool matches(const char *pattern, const char *name)
{
	return hl_has_wildcard(pattern) ? fnmatch(pattern, name, 0) == 0 : hl_equal(pattern, name);
}

/* Steps from an opening angle bracket, or from inside one, to just after its partner. */
static const char *skip_brackets(const char *at, int depth)
{
	do {
		depth += (*at == '<') - (*at == '>' && at[-1] != '-');
		at++;
	} while (*at && depth > 0);
	return at;
}

/* "<a::B<T> as c::D>::f" and "a::B<int>::f[abi:cxx11]" both become "a::B::f". */
static void write_plain(const char *at, struct hl_out *out)
{
	at += *at == '<';
	while (*at && !hl_starts_with(at, "operator<") && !hl_starts_with(at, "operator>") &&
	       !hl_starts_with(at, "operator->")) {
		if (hl_starts_with(at, anonymous))
			at += strlen(anonymous);
		else if (hl_starts_with(at, "[abi:"))
			at = strchrnul(at, ']') + (strchr(at, ']') != NULL);
		else if (hl_starts_with(at, "::<"))
			at = skip_brackets(at + 2, 0);
		else if (*at == '<' || *at == '>' || hl_starts_with(at, " as "))
			at = skip_brackets(at, *at != '<');
		else
			hl_out_char(out, *at++);
	}
	hl_out_str(out, at);
}

static bool tail_matches(const char *pattern, const char *name)
{
	if (hl_starts_with(pattern, "::"))
		return matches(pattern + 2, name);
	while (!matches(pattern, name)) {
		name = strstr(name, "::");
		if (!name)
			return false;
		name += 2;
	}
	return true;
}

bool hl_name_matches(const char *pattern, const char *full_name)
{
	if (strchr(pattern, '<') && tail_matches(pattern, full_name))
		return true;
	HL_AUTO_OUT struct hl_out plain = { 0 };
	write_plain(full_name, &plain);
	return hl_out_string(&plain) && tail_matches(pattern, plain.data);
}

bool hl_name_may_match(const char *pattern, const char *short_name)
{
	if (hl_has_wildcard(pattern))
		return true;
	return memmem(pattern, strlen(pattern), short_name, strcspn(short_name, "<"));
}

bool hl_symbol_may_match(const char *pattern, const char *linked_name)
{
	if (strpbrk(pattern, "*?[<") || strstr(pattern, "operator"))
		return true;
	const char *word = pattern + strlen(pattern);
	while (word > pattern && isalnum((unsigned char)word[-1]))
		word--;
	return strstr(linked_name, word);
}

bool hl_path_matches(const char *pattern, const char *path)
{
	while (hl_starts_with(pattern, "./"))
		pattern += 2;
	while (fnmatch(pattern, path, FNM_PATHNAME) != 0) {
		path = strchr(path, '/');
		if (!path)
			return false;
		path++;
	}
	return true;
}

bool hl_name_passes(const char *filter, const char *full_name)
{
	return filter[0] == '!' ? !hl_name_matches(filter + 1, full_name)
				: hl_name_matches(filter, full_name);
}
