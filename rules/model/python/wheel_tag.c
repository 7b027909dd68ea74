#include "rules/model/python/wheel_tag.h"

#include <string.h>

#include "formats/base/path.h"
#include "formats/base/pattern.h"
#include "formats/base/text.h"

static const struct manylinux {
	const char *glibc;
	const char *alias;
	const char *glibcxx;
} manylinux[] = {
#include "rules/data/manylinux.inc"
};

static const struct wheel_machine {
	const char *ending;
	const char *machine;
} machines[] = {
#include "rules/data/wheel_machines.inc"
};

static struct cv_version glibc_of(struct cv_arena *arena, const char *tag)
{
	CV_PATTERN(perennial, "^manylinux_([0-9]{1,3})_([0-9]{1,3})_");
	cv_strings groups;

	for (size_t i = 0; i < CV_COUNT(manylinux); i++) {
		if (manylinux[i].alias && cv_text_starts(cv_text_after(tag, manylinux[i].alias), "_"))
			return cv_version_parse(manylinux[i].glibc);
	}
	if (!cv_pattern_match(&perennial, arena, tag, &groups))
		return (struct cv_version){ 0 };
	return cv_version_parse(cv_arena_printf(arena, "%s.%s", groups.items[1], groups.items[2]));
}

static struct cv_version glibcxx_of(struct cv_version glibc)
{
	for (size_t i = 0; i < CV_COUNT(manylinux); i++) {
		if (cv_version_compare(glibc, cv_version_parse(manylinux[i].glibc)) <= 0)
			return cv_version_parse(manylinux[i].glibcxx);
	}
	return (struct cv_version){ 0 };
}

static const char *machine_of(const char *tag)
{
	for (size_t i = 0; i < CV_COUNT(machines); i++) {
		if (cv_text_ends(tag, machines[i].ending))
			return machines[i].machine;
	}
	return NULL;
}

/* Adds the platforms of @tag, which is "cp312-abi3-A.B" or a file name without its ".whl". */
static void add_platforms(cv_strings *platforms, struct cv_arena *arena, const char *tag)
{
	const char *dash = strrchr(tag, '-');
	cv_strings parts = cv_strings_split(arena, dash ? dash + 1 : NULL, ".");

	cv_vec_each(part, &parts)
		cv_vec_push(arena, platforms, *part);
}

struct cv_wheel_promise cv_wheel_promise(struct cv_arena *arena, const struct cv_volume *wheel)
{
	CV_PATTERN(file_name, "^([^-]+(?:-[^-]+){3,4}-\\w+(?:\\.\\w+)*)\\.whl$");
	struct cv_wheel_promise promise = { 0 };
	cv_strings platforms = { 0 };
	cv_strings groups;
	bool knows_all = true;

	cv_vec_each(tag, &wheel->package->tags)
		add_platforms(&platforms, arena, *tag);

	size_t built = platforms.count;

	if (cv_pattern_match(&file_name, arena, cv_path_base(wheel->path), &groups))
		add_platforms(&platforms, arena, groups.items[1]);
	promise.is_musl_only = promise.is_pure = platforms.count > 0;
	for (size_t i = 0; i < platforms.count; i++) {
		const char *tag = platforms.items[i];
		struct cv_version glibc = glibc_of(arena, tag);

		promise.is_pure &= strcmp(tag, "any") == 0;
		promise.is_musl_only &= cv_text_starts(tag, "musllinux");
		knows_all &= machine_of(tag) || strcmp(tag, "any") == 0;
		if (machine_of(tag))
			cv_vec_push(arena, &promise.machines, machine_of(tag));
		if (!cv_version_known(glibc) || (promise.tag && cv_version_compare(glibc, promise.glibc) >= 0))
			continue;
		promise.tag = tag;
		promise.glibc = glibc;
		promise.glibcxx = glibcxx_of(glibc);
		promise.is_only_in_name = built && i >= built;
	}
	promise.machines.count = knows_all ? promise.machines.count : 0;
	cv_strings_sort_unique(&promise.machines);
	cv_strings_sort_unique(&platforms);
	promise.platforms = cv_text_list(arena, &platforms, 3);
	return promise;
}

struct cv_version cv_wheel_cuda_label(const char *version)
{
	CV_PATTERN(label, "\\+(?:.*[^a-z])?cu(?:da)?(1[0-9])\\.?([0-9])?(?![0-9])");
	CV_AUTO(arena) struct cv_arena scratch = { 0 };
	cv_strings groups;

	if (!version || !cv_pattern_match(&label, &scratch, version, &groups))
		return (struct cv_version){ 0 };

	bool has_minor = groups.count > 2 && groups.items[2];

	return cv_version_parse(cv_arena_printf(&scratch, "%s%s%s", groups.items[1], has_minor ? "." : "",
						has_minor ? groups.items[2] : ""));
}
