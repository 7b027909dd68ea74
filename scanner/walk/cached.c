/* A layer of an image: taken from the cache by its name, or else read and then put there. */
#include <inttypes.h>

#include "formats/base/path.h"
#include "formats/base/text.h"
#include "formats/container/assemble.h"
#include "formats/container/image_layout.h"
#include "scanner/cache/cache.h"
#include "scanner/walk/visit.h"

/*
 * Before version 25, docker save stores a layer as ID/layer.tar. The id is no digest of the layer, and the config may
 * come last in a pipe. So such a hit is provisional, until the walk has seen the layer's diff id in a config.
 */
struct cv_provisional_hit {
	struct cv_provisional_hit *next;
	const struct cv_content *archive;
	struct cv_content *layer;
	const char *key;
};

/* All that decides what is found in a layer, but for the program itself. */
static const char *key_of(const struct cv_visit *visit, struct cv_arena *arena, const char *name, uint64_t size)
{
	const struct cv_walk_options *options = visit->walk->options;
	struct cv_buffer key = { 0 };

	cv_buffer_printf(&key, "%s %" PRIu64 " %u %u %d", name, size, visit->wants & CV_WANT_ANY_DIGEST,
			 options->digests, options->deep);
	for (size_t i = 0; i < CV_LIMIT_COUNT; i++)
		cv_buffer_printf(&key, " %" PRIu64, options->limits->value[i]);
	cv_vec_each(glob, &options->excludes)
		cv_buffer_printf(&key, " %zu:%s", strlen(*glob), *glob);
	/* A glob is matched against the whole chain of containers. */
	if (options->excludes.count)
		cv_buffer_printf(&key, " %zu:%s", strlen(visit->walk->input->path), visit->path);
	return cv_buffer_finish(&key, arena);
}

/* A layer may lie at another depth than when it was read, unless it meets the limit at either. */
static bool fits_depth(const struct cv_visit *visit, const struct cv_cached_layer *layer)
{
	uint64_t most = cv_visit_most_depth(visit);

	return layer->depth == visit->depth ||
	       (layer->deepest <= most && layer->deepest - layer->depth + visit->depth <= most);
}

/* Moves a pipe past the layer. */
static void skip(const struct cv_visit *visit, struct cv_stream *in)
{
	struct cv_error err;
	struct cv_tee tee;

	cv_tee_init(&tee, in, visit->budget, 0);
	tee.meter = visit->walk->meter;
	tee.weight = visit->weight;
	if (!cv_stream_is_in_place(in) && cv_stream_drain(&tee.stream, &err) < 0) {
		cv_visit_report(visit, &err);
		cv_content_blame_storage(visit->content);
	}
	cv_tee_deinit(&tee);
}

static bool take(const struct cv_visit *visit, struct cv_stream *in, const char *key)
{
	struct cv_cached_layer layer;

	if (!cv_cache_get(visit->walk->options->cache, key, &layer, &visit->worker->arena) ||
	    !fits_depth(visit, &layer))
		return false;
	*visit->content = *layer.content;
	skip(visit, in);
	cv_budget_spend(visit->budget, layer.expanded, layer.members, layer.metadata);
	return true;
}

/* Whether @content is a whole tar that has the digest @hex; or, for NULL, a known diff id. */
static bool is_verified(const struct cv_content *content, const char *hex)
{
	cv_vec_each(damage, &content->damage) {
		if (damage->code != CV_EUNFINISHED)
			return false;
	}
	if (!cv_text_equal(content->container, "tar"))
		return false;
	if (!hex)
		return content->plain_digests.sha256 != NULL;
	return cv_text_equal(content->digests.sha256, hex) || cv_text_equal(content->digests.sha512, hex) ||
	       cv_text_equal(content->plain_digests.sha256, hex);
}

static void read_and_keep(const struct cv_visit *visit, struct cv_stream *in, const char *key, const char *hex)
{
	struct cv_visit inner = *visit;
	struct cv_budget cost;
	struct cv_error err;

	/* A share so large that it only counts. */
	cv_budget_init(&cost, visit->budget, visit->budget->limits, UINT64_MAX);
	inner.budget = &cost;
	inner.is_in_layer = true;
	cv_visit_stream(&inner, in);
	if (is_verified(visit->content, hex) && cv_budget_check(&cost, &err) == 0)
		cv_cache_put(visit->walk->options->cache, key,
			     &(struct cv_cached_layer){ visit->content, cost.expanded, cost.members, cost.metadata,
							visit->depth, cost.deepest });
}

bool cv_visit_cached(const struct cv_visit *visit, struct cv_stream *in)
{
	const struct cv_walk_options *options = visit->walk->options;
	struct cv_arena *arena = &visit->worker->arena;

	if (!options->cache || options->sink || !(visit->wants & CV_WANT_ANY_DIGEST) || visit->is_in_layer ||
	    visit->has_checksum || in->size == CV_SIZE_UNKNOWN)
		return false;

	const char *hex = cv_image_layout_digest_in_name(arena, visit->path);
	const char *id = hex ? NULL : cv_image_layout_digest_in_name(arena, cv_path_directory(arena, visit->path));

	if (!hex && !id)
		return false;

	const char *key = key_of(visit, arena, hex ?: cv_path_join(arena, id, "layer.tar"), in->size);

	if ((id && visit->walk->distrusts_ids) || !take(visit, in, key)) {
		read_and_keep(visit, in, key, hex);
	} else if (id) {
		struct cv_provisional_hit *hit = cv_arena_new(arena, struct cv_provisional_hit);

		*hit = (struct cv_provisional_hit){ NULL, visit->archive, visit->content, key };
		hit->next = atomic_exchange(&visit->walk->provisional_hits, hit);
	}
	return true;
}

static bool is_named_by_a_config(const struct cv_provisional_hit *hit)
{
	const char *diff_id = hit->layer->plain_digests.sha256;

	cv_vec_each(member, &hit->archive->members) {
		const char *text = member->content ? (const char *)member->content->kept.data : NULL;

		if (diff_id && text && strstr(text, diff_id))
			return true;
	}
	return false;
}

bool cv_visit_confirm_hits(const struct cv_visit *visit)
{
	bool all_hold = true;
	struct cv_error err;

	cv_error_format(&err, CV_ECORRUPT,
			"was skipped for a layer of that id in the cache, which no config names; "
			"that entry is now removed, so run again");
	for (struct cv_provisional_hit *hit = visit->walk->provisional_hits; hit; hit = hit->next) {
		if (is_named_by_a_config(hit))
			continue;
		cv_cache_remove(visit->walk->options->cache, hit->key);
		*hit->layer = (struct cv_content){ .size = hit->layer->size };
		cv_content_add_damage(hit->layer, &visit->worker->arena, &err);
		cv_content_blame_storage(hit->layer);
		all_hold = false;
	}
	return all_hold;
}
