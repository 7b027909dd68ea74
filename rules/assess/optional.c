#include "rules/assess/optional.h"

#include <ctype.h>
#include <string.h>

#include "formats/base/path.h"
#include "formats/base/pattern.h"
#include "formats/base/text.h"
#include "rules/data/catalog.h"
#include "rules/model/bundle.h"

CV_PATTERN(labelled_number, "(?i)(cuda|(?<![a-z])cu)[-_.]?v?\\d+([._]\\d+)?|"
			    "((?<![a-z])|(?<=lib))(sm|compute|arch|cc)[-_.]?\\d+[af]?");

/* How many levels of libraries below an optional file are optional too. Real ones have two or three. */
#define MOST_LEVELS 8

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
			       file->package || !cv_bundle_root_of(file) ? directory : cv_path_base(directory));
}

const char *cv_optional_key(struct cv_arena *arena, const struct cv_file *file)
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

/* The best of a set of alternatives: of all, and of those that another file needs by name. */
struct best {
	const struct cv_file *any;
	const struct cv_file *needed;
};

struct excuser {
	struct cv_check *check;
	struct cv_arena *arena;
	enum cv_severity *worst; /* by a file's index */
	const char **excuses;	 /* by a file's index: why it is optional; or NULL */
	struct cv_map needed;	 /* the names that loaded files need */
	struct cv_map best;	 /* by key */
};

static bool is_needed(const struct excuser *excuser, const struct cv_file *file)
{
	return cv_map_get(&excuser->needed, cv_soname_of(file)) != NULL;
}

static void find_worst(struct excuser *excuser)
{
	const struct cv_check *check = excuser->check;

	cv_vec_each(finding, &check->result->findings) {
		enum cv_severity severity = finding->undecided ? CV_ERROR : finding->severity;

		if (!finding->file || (finding->target && !cv_text_equal(finding->target, check->target->name)))
			continue;
		/* What would be an error is only a warning while nothing loads the file, but it works no better. */
		if (severity == CV_WARNING && !cv_loading_reaches(check->loading, finding->file))
			severity = CV_ERROR;
		excuser->worst[finding->file->index] = CV_MAX(excuser->worst[finding->file->index], severity);
	}
}

static void keep_better(const struct excuser *excuser, const struct cv_file **best, const struct cv_file *file)
{
	if (!*best || excuser->worst[file->index] <= excuser->worst[(*best)->index])
		*best = file;
}

static void find_best(struct excuser *excuser)
{
	const struct cv_check *check = excuser->check;

	cv_vec_each(file, &check->inventory->files) {
		if (!cv_loading_reaches(check->loading, *file))
			continue;
		cv_vec_each(need, &(*file)->binary->host.needs)
			cv_map_put(&excuser->needed, excuser->arena, need->soname, need);
	}
	cv_vec_each(item, &check->inventory->files) {
		const struct cv_file *file = *item;
		bool judged = cv_check_concerns(check, file) && !file->damaged && cv_bundle_suits(file, check->target);
		const char *key = judged ? cv_optional_key(excuser->arena, file) : NULL;

		if (!key)
			continue;

		struct best *best = cv_map_get(&excuser->best, key) ?: cv_arena_new(excuser->arena, struct best);

		cv_map_put(&excuser->best, excuser->arena, key, best);
		keep_better(excuser, &best->any, file);
		if (is_needed(excuser, file))
			keep_better(excuser, &best->needed, file);
	}
}

static const struct cv_file *working_alternative(const struct excuser *excuser, const struct cv_file *file)
{
	const char *key = cv_optional_key(excuser->arena, file);
	const struct best *best = key ? cv_map_get(&excuser->best, key) : NULL;

	if (!best || cv_loading_is_entry(excuser->check->loading, file))
		return NULL;

	/* Where a file asks for this very build, one that it does not ask for is no help. */
	const struct cv_file *other = is_needed(excuser, file) ? best->needed : best->any;

	return other && excuser->worst[other->index] < excuser->worst[file->index] ? other : NULL;
}

static void add_user(struct cv_map *users, struct cv_arena *arena, const struct cv_file *file)
{
	cv_vec_each(need, &file->binary->host.needs)
		cv_map_put(users, arena, need->soname, file);
	cv_vec_each(name, &file->binary->host.may_load) {
		if (strcmp(*name, cv_soname_of(file)) != 0)
			cv_map_put(users, arena, *name, file);
	}
}

/* Excuses the libraries that only optional files ask for, and says whether there were any. */
static bool excuse_next_level(struct excuser *excuser)
{
	const struct cv_check *check = excuser->check;
	struct cv_map optional_users = { 0 };
	struct cv_map other_users = { 0 };
	bool found = false;

	cv_vec_each(file, &check->inventory->files) {
		if (cv_loading_reaches(check->loading, *file))
			add_user(excuser->excuses[(*file)->index] ? &optional_users : &other_users, excuser->arena,
				 *file);
	}
	cv_vec_each(item, &check->inventory->files) {
		const struct cv_file *file = *item;
		const struct cv_file *user = cv_map_get(&optional_users, cv_soname_of(file));

		if (!user || excuser->excuses[file->index] || cv_map_get(&other_users, cv_soname_of(file)) ||
		    file->binary->host.python_module || file->binary->host.nif ||
		    cv_loading_is_entry(check->loading, file))
			continue;
		excuser->excuses[file->index] =
			cv_arena_printf(excuser->arena, "it is needed only by optional files, such as %s", user->name);
		found = true;
	}
	return found;
}

static void find_excuses(struct excuser *excuser)
{
	bool found = false;

	cv_vec_each(file, &excuser->check->inventory->files) {
		const struct cv_file *other =
			excuser->worst[(*file)->index] ? working_alternative(excuser, *file) : NULL;

		if (other)
			excuser->excuses[(*file)->index] =
				cv_arena_printf(excuser->arena, "its alternative %s works", other->name);
		found |= other != NULL;
	}
	for (int level = 0; found && level < MOST_LEVELS; level++)
		found = excuse_next_level(excuser);
}

void cv_optional_excuse(struct cv_check *check, size_t first)
{
	CV_AUTO(arena) struct cv_arena scratch = { 0 };
	struct excuser excuser = { .check = check, .arena = &scratch };

	if (first == check->result->findings.count)
		return;
	excuser.worst = cv_arena_alloc(&scratch, check->inventory->files.count, sizeof(*excuser.worst));
	excuser.excuses = cv_arena_alloc(&scratch, check->inventory->files.count, sizeof(*excuser.excuses));
	find_worst(&excuser);
	find_best(&excuser);
	find_excuses(&excuser);
	for (size_t i = first; i < check->result->findings.count; i++) {
		struct cv_finding *finding = &check->result->findings.items[i];
		const char *excuse = finding->file ? excuser.excuses[finding->file->index] : NULL;

		if (!excuse || (finding->severity == CV_NOTE && !finding->undecided))
			continue;
		finding->severity = CV_NOTE;
		finding->undecided = false;
		cv_vec_push(check->arena, &finding->details, cv_arena_printf(check->arena, "optional: %s", excuse));
	}
}
