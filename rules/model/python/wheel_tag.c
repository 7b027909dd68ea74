#include "rules/model/python/wheel_tag.h"

#include <string.h>

#include "formats/base/path.h"
#include "formats/base/pattern.h"
#include "formats/base/text.h"

static struct cv_version glibc_of(struct cv_arena *arena, const char *tag)
{
	static const char *const legacy[][2] = { { "manylinux1_", "2.5" },
						 { "manylinux2010_", "2.12" },
						 { "manylinux2014_", "2.17" } };
	CV_PATTERN(perennial, "^manylinux_([0-9]{1,3})_([0-9]{1,3})_");
	cv_strings groups;

	for (size_t i = 0; i < CV_COUNT(legacy); i++) {
		if (cv_text_starts(tag, legacy[i][0]))
			return cv_version_parse(legacy[i][1]);
	}
	if (!cv_pattern_match(&perennial, arena, tag, &groups))
		return (struct cv_version){ 0 };
	return cv_version_parse(cv_arena_printf(arena, "%s.%s", groups.items[1], groups.items[2]));
}

/* The libstdc++ of the mainstream distribution that has the oldest one among those with @glibc or later. */
static struct cv_version glibcxx_of(struct cv_version glibc)
{
	static const char *const distributions[][2] = {
		{ "2.17", "3.4.19" }, /* CentOS 7 */
		{ "2.24", "3.4.22" }, /* Debian 9 */
		{ "2.28", "3.4.25" }, /* Ubuntu 18.04, RHEL 8 */
		{ "2.31", "3.4.28" }, /* Ubuntu 20.04 */
		{ "2.34", "3.4.29" }, /* RHEL 9 */
		{ "2.36", "3.4.30" }, /* Ubuntu 22.04, Debian 12 */
		{ "2.39", "3.4.33" }, /* Ubuntu 24.04 */
	};

	for (size_t i = 0; i < CV_COUNT(distributions); i++) {
		if (cv_version_compare(glibc, cv_version_parse(distributions[i][0])) <= 0)
			return cv_version_parse(distributions[i][1]);
	}
	return (struct cv_version){ 0 };
}

static const char *machine_of(const char *tag)
{
	static const char *const endings[][2] = {
		{ "_x86_64", "x86_64" }, { "_aarch64", "aarch64" }, { "_ppc64le", "ppc64le" },
		{ "_s390x", "s390x" },	 { "win_amd64", "x86_64" }, { "win_arm64", "aarch64" },
	};

	for (size_t i = 0; i < CV_COUNT(endings); i++) {
		if (cv_text_ends(tag, endings[i][0]))
			return endings[i][1];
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
