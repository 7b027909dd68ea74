#include "rules/model/alternative.h"

#include <ctype.h>
#include <string.h>

#include "formats/base/path.h"
#include "formats/base/pattern.h"
#include "rules/model/bundle.h"

CV_PATTERN(labelled_number, "(?i)(cuda|(?<![a-z])cu)[-_.]?v?\\d+([._]\\d+)?|"
			    "((?<![a-z])|(?<=lib))(sm|compute|arch|cc)[-_.]?\\d+[af]?");

static bool is_built_for(const struct cv_binary *binary, uint64_t sm)
{
	if (!binary->units.count)
		return false;
	cv_vec_each(entry, &binary->units.items[0].entries) {
		if (entry->arch.sm == sm)
			return true;
	}
	return false;
}

/* A number without a label, as in "kernel_80.cubin", counts where the file is built for it. */
static const char *without_own_sm(struct cv_arena *arena, const struct cv_file *file)
{
	const char *base = cv_path_base(file->name);

	for (const char *at = base; *at && !cv_text_starts(at, ".so");) {
		const char *start = at;
		uint64_t number;

		if (!cv_text_number(&at, &number)) {
			at += CV_MAX(strspn(at, "0123456789"), (size_t)1);
		} else if (is_built_for(file->binary, number) && !cv_text_starts(at, "_64")) {
			at += (*at == 'a' || *at == 'f') && !isalpha((unsigned char)at[1]);
			return cv_arena_printf(arena, "%.*s\n%s", (int)(start - file->name), file->name, at);
		}
	}
	return NULL;
}

/* In a root, outside any package, a numbered directory with more below it is an installation: /usr/local/cuda-12.2. */
static bool is_in_numbered_build(struct cv_arena *arena, const struct cv_file *file)
{
	const char *directory = cv_path_directory(arena, file->name);

	return cv_pattern_test(&labelled_number,
			       file->package || !cv_file_root(file) ? directory : cv_path_base(directory));
}

const char *cv_alternative_key(struct cv_arena *arena, const struct cv_file *file)
{
	const char *name = file->name;
	const char *base = cv_path_base(name);
	const char *shape;

	if (cv_pattern_test(&labelled_number, base))
		shape = cv_path_join(arena, cv_path_directory(arena, name),
				     cv_pattern_replace(&labelled_number, arena, base, "\n"));
	else if (is_in_numbered_build(arena, file))
		shape = cv_pattern_replace(&labelled_number, arena, name, "\n");
	else
		shape = without_own_sm(arena, file);
	if (!shape)
		return NULL;
	return cv_arena_printf(arena, "%p %p %s", (const void *)file->volume, (const void *)file->package, shape);
}
