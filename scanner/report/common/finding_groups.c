#include "scanner/report/common/finding_groups.h"

#include <string.h>

static const char *wording_of(struct cv_arena *arena, const struct cv_finding *finding)
{
	return cv_arena_printf(arena, "%d %d %s\n%s\n%s\n%s", finding->severity, finding->undecided, finding->rule,
			       finding->message, finding->fix ?: "", finding->waived ?: "");
}

/* The group under @key, which is started with @first if there is none yet. */
static struct cv_finding_group *group_for(cv_finding_groups *groups, struct cv_map *by_key, struct cv_arena *arena,
					  const char *key, const struct cv_finding *first)
{
	struct cv_finding_group *group = cv_map_get(by_key, key);

	if (!group) {
		group = cv_arena_new(arena, struct cv_finding_group);
		group->first = first;
		cv_map_put(by_key, arena, key, group);
		cv_vec_push(arena, groups, group);
	}
	return group;
}

static void add_kernels(struct cv_finding_group *group, struct cv_arena *arena, const cv_strings *kernels)
{
	cv_vec_each(kernel, kernels)
		cv_vec_push(arena, &group->kernels, *kernel);
}

static cv_finding_groups group_files(struct cv_arena *arena, const struct cv_check_result *result)
{
	cv_finding_groups groups = { 0 };
	struct cv_map by_key = { 0 };

	cv_vec_each(finding, &result->findings) {
		const char *key = cv_arena_printf(arena, "%s\n%s", finding->target ?: "", wording_of(arena, finding));
		struct cv_finding_group *group = group_for(&groups, &by_key, arena, key, finding);

		group->count++;
		if (finding->path &&
		    (!group->paths.count || strcmp(group->paths.items[group->paths.count - 1], finding->path) != 0))
			cv_vec_push(arena, &group->paths, finding->path);
		add_kernels(group, arena, &finding->kernels);
	}
	return groups;
}

static int compare_groups(const void *left, const void *right)
{
	const struct cv_finding *a = (*(struct cv_finding_group *const *)left)->first;
	const struct cv_finding *b = (*(struct cv_finding_group *const *)right)->first;
	int order = CV_COMPARE(a->waived != NULL, b->waived != NULL) ?: CV_COMPARE(b->severity, a->severity);

	return order ?: strcmp(a->rule, b->rule) ?: CV_COMPARE(a, b);
}

cv_finding_groups cv_finding_groups_of(struct cv_arena *arena, const struct cv_check_result *result)
{
	cv_finding_groups of_one_target = group_files(arena, result);
	cv_finding_groups groups = { 0 };
	struct cv_map by_key = { 0 };

	cv_vec_each(item, &of_one_target) {
		const struct cv_finding_group *part = *item;
		const char *key = cv_arena_printf(arena, "%s\n%s", wording_of(arena, part->first),
						  cv_strings_join(arena, &part->paths, "\n"));
		struct cv_finding_group *group = group_for(&groups, &by_key, arena, key, part->first);

		group->count += part->count;
		group->paths = part->paths;
		if (part->first->target)
			cv_vec_push(arena, &group->targets, part->first->target);
		add_kernels(group, arena, &part->kernels);
	}
	cv_vec_each(group, &groups)
		cv_strings_sort_unique(&(*group)->kernels);
	cv_vec_sort(&groups, compare_groups);
	return groups;
}
