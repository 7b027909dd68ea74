#include "rules/model/bundle.h"

#include "formats/base/pattern.h"
#include "formats/base/text.h"

const struct cv_volume *cv_bundle_root_of(const struct cv_file *file)
{
	const struct cv_volume *volume = file->volume;

	while (volume && !volume->system)
		volume = volume->parent;
	return volume;
}

cv_bundles cv_bundles_of(struct cv_arena *arena, const struct cv_inventory *inventory)
{
	struct cv_map by_owner = { 0 };
	cv_bundles bundles = { 0 };

	cv_vec_each(item, &inventory->files) {
		const struct cv_file *file = *item;
		const struct cv_volume *root = cv_bundle_root_of(file);

		if (!cv_file_is_subject(file))
			continue;

		const void *owner = (const void *)root ?: (const void *)file->package ?: file->volume->input;
		const char *key = cv_arena_printf(arena, "%p", owner);
		struct cv_bundle *bundle = cv_map_get(&by_owner, key);

		if (!bundle) {
			bundle = cv_arena_new(arena, struct cv_bundle);
			bundle->root = root;
			cv_map_put(&by_owner, arena, key, bundle);
			cv_vec_push(arena, &bundles, bundle);
		}
		cv_vec_push(arena, &bundle->files, file);
	}
	return bundles;
}

const char *cv_bundle_machine(const struct cv_file *file, const struct cv_target *target)
{
	const struct cv_volume *root = cv_bundle_root_of(file);

	return root && root->image && root->image->machine ? root->image->machine : target->machine;
}

bool cv_bundle_suits(const struct cv_file *file, const struct cv_target *target)
{
	const char *machine = cv_bundle_machine(file, target);

	if (file->binary->host.type == CV_HOST_NONE)
		return true;
	if (cv_text_equal(file->binary->format, "pe") && (machine || cv_version_known(target->glibc)))
		return false;
	return !machine || cv_text_equal(file->binary->host.machine, machine);
}

bool cv_bundle_is_test_data(const struct cv_file *file)
{
	CV_PATTERN(test_directory, "(?i)(^|/)(_?tests?|testing|test[-_]?data|fixtures|examples?|samples?)/");

	return (file->package || cv_bundle_root_of(file)) && cv_pattern_test(&test_directory, file->name);
}
