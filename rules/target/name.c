#include "rules/target/name.h"

#include <string.h>

#include "formats/base/map.h"
#include "formats/base/pattern.h"
#include "formats/base/text.h"

/* Words that never tell two GPUs apart. */
CV_PATTERN(brands, "nvidia|geforce|tesla|jetson");
CV_PATTERN(punctuation, "[^a-z0-9]");

/* Memory, packaging and editions, which leave the chip as it is. "M" is not one: a GTX 960M is not a GTX 960. */
CV_PATTERN(editions, "(?<![a-z0-9])(\\d+ ?gb?|sxm\\d?|pcie?|hbm\\de?|nvl|laptop|gpu|generation|edition|workstation|"
		     "max-?q|with|design|developer|dev ?kit|kit|module|industrial|\\(nvgpu\\))(?![a-z0-9])");
CV_PATTERN(boost, "(ti|super)$");

/* What people leave out at the front: "4090", "a6000". */
CV_PATTERN(series, "^(quadro(?!rtx)|rtx|gtx(?!titan))");

static const char *key_of(struct cv_arena *arena, const char *name)
{
	const char *text = cv_pattern_replace(&brands, arena, cv_text_lower(arena, name), "");

	return cv_pattern_replace(&punctuation, arena, text, "");
}

static bool is_called(struct cv_arena *arena, const struct cv_gpu_model *gpu, const char *key, bool shortened)
{
	const char *own = key_of(arena, gpu->name);

	if (shortened) {
		size_t length = strlen(own) - (cv_text_ends(own, "blackwell") ? strlen("blackwell") : 0);

		return strcmp(cv_pattern_replace(&series, arena, own, ""), key) == 0 ||
		       strcmp(cv_arena_copy(arena, own, length), key) == 0;
	}
	cv_vec_each(alias, &gpu->aliases) {
		if (strcmp(key_of(arena, *alias), key) == 0)
			return true;
	}
	return strcmp(own, key) == 0;
}

static const struct cv_gpu_model *find_key(struct cv_arena *arena, const char *key)
{
	const struct cv_facts *facts = cv_facts();

	for (int shortened = 0; shortened <= 1; shortened++) {
		cv_vec_each(gpu, &facts->gpus) {
			if (is_called(arena, gpu, key, shortened))
				return gpu;
		}
	}
	return NULL;
}

const struct cv_gpu_model *cv_name_find_gpu(const char *text)
{
	CV_AUTO(arena) struct cv_arena arena = { 0 };
	const char *plain = key_of(&arena, cv_pattern_replace(&editions, &arena, cv_text_lower(&arena, text), ""));
	const struct cv_gpu_model *gpu = find_key(&arena, key_of(&arena, text)) ?: find_key(&arena, plain);

	/* A "Ti SUPER" is the "Ti" where the tables have that, and otherwise the plain model. */
	for (int i = 0; i < 2 && !gpu; i++) {
		plain = cv_pattern_replace(&boost, &arena, plain, "");
		gpu = find_key(&arena, plain);
	}
	return gpu;
}

const struct cv_jetpack *cv_name_find_jetpack(const char *text)
{
	CV_PATTERN(spelling, "^(?:jp|jetpack|l4t)?[-_ ]*[rv]?([0-9.]+)[-_ ]?(dp)?$");
	CV_AUTO(arena) struct cv_arena arena = { 0 };
	const struct cv_facts *facts = cv_facts();
	cv_strings groups = { 0 };

	if (!cv_pattern_match(&spelling, &arena, cv_text_lower(&arena, text), &groups))
		return NULL;

	struct cv_version version = cv_version_parse(groups.items[1]);
	bool preview = groups.count > 2 && groups.items[2];

	cv_vec_each(jetpack, &facts->jetpacks) {
		const char *rest = jetpack->name;

		if (cv_version_compare(cv_version_scan(&rest), version) == 0 && preview == (*rest != '\0'))
			return jetpack;
	}
	return cv_facts_jetpack_of_l4t(version);
}

cv_strings cv_name_nearest_gpus(struct cv_arena *arena, const char *text, size_t most)
{
	const struct cv_facts *facts = cv_facts();
	struct cv_map ids = { 0 };
	cv_strings keys = { 0 };

	cv_vec_each(gpu, &facts->gpus) {
		const char *key = key_of(arena, gpu->name);

		cv_vec_push(arena, &keys, key);
		cv_map_put(&ids, arena, key, gpu->id);
	}

	cv_strings nearest = cv_text_nearest(arena, key_of(arena, text), &keys, most);

	cv_vec_each(key, &nearest)
		*key = cv_map_get(&ids, *key);
	return nearest;
}

cv_strings cv_name_jetpacks_of(struct cv_arena *arena, const struct cv_gpu_model *gpu)
{
	const struct cv_facts *facts = cv_facts();
	cv_strings names = { 0 };

	cv_vec_each(jetpack, &facts->jetpacks) {
		if (gpu->module && cv_strings_contain(&jetpack->modules, gpu->module))
			cv_vec_push(arena, &names, jetpack->name);
	}
	return names;
}
