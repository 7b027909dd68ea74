#include <string.h>

#include "formats/base/text.h"
#include "rules/checks/checks.h"
#include "rules/checks/loader_words.h"
#include "rules/component/floor.h"

#define SHOWN 4

static int compare_newest_first(const void *left, const void *right)
{
	return strverscmp(*(const char *const *)right, *(const char *const *)left);
}

/* "GLIBC_2.32 (for __libc_single_threaded)" */
static const char *node_with_symbols(struct cv_arena *arena, const struct cv_fault *fault, const char *node)
{
	cv_strings symbols = { 0 };

	cv_vec_each(import, &fault->file->binary->host.imports) {
		if (cv_text_equal(import->version, node) && cv_text_equal(import->library, fault->name->text))
			cv_vec_push(arena, &symbols, import->name);
	}
	return symbols.count ? cv_arena_printf(arena, "%s (for %s)", node, cv_text_list(arena, &symbols, SHOWN - 1)) :
			       node;
}

/* How far the provider goes in the series of @wanted; not known when it has no such node. */
static struct cv_version newest_of(const struct cv_check *check, const struct cv_library *provider,
				   const struct cv_floor *wanted)
{
	struct cv_version newest = { 0 };

	if (!provider->host && strcmp(wanted->library, "glibc") == 0)
		return check->target->glibc;
	if (!provider->host)
		return strcmp(wanted->library, "GLIBCXX") == 0 ? check->target->glibcxx : check->target->cxxabi;
	cv_vec_each(node, &provider->host->version_definitions) {
		struct cv_floor floor = cv_floor_of_node(*node);

		if (cv_text_equal(floor.library, wanted->library) && cv_version_compare(floor.version, newest) > 0)
			newest = floor.version;
	}
	return newest;
}

static const char *fix_of(struct cv_arena *arena, const struct cv_fault *fault, const struct cv_floor *floor,
			  const char *has)
{
	if (fault->other && !cv_text_equal(floor->library, "glibc"))
		return cv_arena_printf(arena, "make the loader find %s first", fault->other->path);
	if (!has)
		return cv_arena_printf(arena, "install the %s that the file was built against", fault->name->text);
	if (strcmp(floor->library, "glibc") == 0)
		return cv_arena_printf(arena,
				       "build on a system with glibc %s or older, or run on one with %s or later", has,
				       cv_version_text(arena, floor->version));
	return "build with an older GCC, link with -static-libstdc++, or install a newer libstdc++";
}

static void report(struct cv_check *check, const struct cv_fault *fault)
{
	struct cv_arena *arena = check->arena;
	const struct cv_library *provider = cv_fault_provider(fault);
	bool has_no_versions = provider->host && !provider->host->version_definitions.count;
	cv_strings nodes = fault->nodes;

	cv_vec_move(arena, &nodes);
	cv_vec_sort(&nodes, compare_newest_first);

	const char *newest = nodes.items[0];
	struct cv_floor floor = cv_floor_of_node(newest);
	const char *has = floor.library ? cv_version_text(arena, newest_of(check, provider, &floor)) : NULL;

	for (size_t i = 0; i < nodes.count && i < SHOWN; i++)
		nodes.items[i] = node_with_symbols(arena, fault, nodes.items[i]);

	const char *lack = has		   ? cv_arena_printf(arena, "goes up to %s", has) :
			   has_no_versions ? "has no versions" :
					     "lacks it";
	struct cv_finding *finding =
		cv_explain_report(check, fault, fault->file,
				  cv_arena_printf(arena, "needs %s, but %s %s", cv_text_list(arena, &nodes, SHOWN),
						  cv_explain_provider(arena, fault), lack));

	finding->subject = newest;
	finding->predicts = has_no_versions ?
				    "Inconsistency detected by ld.so: dl-lookup.c" :
				    cv_arena_printf(arena, "%s: version `%s' not found", fault->name->text, newest);
	finding->fix = fix_of(arena, fault, &floor, has);
	cv_explain_better_copy(check, finding, fault);
}

static void check_versions(struct cv_check *check)
{
	cv_vec_each(fault, cv_loading_faults(check->loading)) {
		if ((*fault)->kind == CV_FAULT_VERSION)
			report(check, *fault);
	}
}

const struct cv_rule cv_rule_missing_version = {
	.id = "missing-version",
	.summary = "a library lacks a version node that a file needs, such as GLIBC_2.34",
	.explanation =
		"The loader checks each version that a file needs against the one library that it found for that name, "
		"and does not go on to a newer copy. The library is the artifact's, the sysroot's or the captured one; "
		"otherwise glibc and libstdc++ are judged by --glibc or the target's JetPack. It is an error in what gets "
		"loaded, even when only a weak symbol uses the version. Build on a system as old as the oldest that you "
		"support, or bring the newer library.",
	.symptom = "version `GLIBC_2.34' not found",
	.run = check_versions,
};
