#include "formats/device/finder.h"

#include <inttypes.h>
#include <string.h>

void cv_finder_init(struct cv_finder *finder, const struct cv_binary_context *context, struct cv_stream *in,
		    struct cv_content *content)
{
	*finder = (struct cv_finder){ .context = context, .content = content, .workspace = cv_workspace_take() };
	cv_seekable_init(&finder->source, in, &finder->workspace->file, context->temp_directory);

	struct cv_slice start =
		cv_span_slice((struct cv_span){ &finder->source, 0, CV_STREAM_HEAD }, 0, CV_STREAM_HEAD);

	if (start.size)
		memcpy(finder->head_bytes, start.data, start.size);
	finder->head = (struct cv_slice){ finder->head_bytes, start.size };
}

void cv_finder_deinit(struct cv_finder *finder)
{
	cv_seekable_deinit(&finder->source);
	cv_workspace_cleanup(&finder->workspace);
	cv_buffer_deinit(&finder->name);
	cv_arena_deinit(&finder->scratch);
}

int cv_finder_fail(struct cv_finder *finder, const struct cv_error *err)
{
	if (!finder->failure.code)
		finder->failure = *err;
	return CV_MIN(err->code, -1);
}

int cv_finder_charge(struct cv_finder *finder, uint64_t bytes, struct cv_error *err)
{
	const struct cv_binary_context *context = finder->context;

	if (context->charge && context->charge(context->budget, bytes, err) < 0)
		return cv_finder_fail(finder, err);
	return 0;
}

int cv_finder_count(struct cv_finder *finder, uint64_t offset, struct cv_error *err)
{
	if (cv_limits_check(finder->context->limits, CV_LIMIT_UNITS, ++finder->entries_seen,
			    "the number of fatbin entries, cubins and PTX modules", err) == 0)
		return 0;
	cv_error_format_prefix(err, "offset 0x%" PRIx64, offset);
	return cv_finder_fail(finder, err);
}

void cv_finder_add_damage(struct cv_finder *finder, const struct cv_error *err)
{
	bool cut_by_failure = err->code == CV_ETRUNCATED && finder->source.failure.code;

	if (!finder->failure.code && !cut_by_failure)
		cv_content_add_damage(finder->content, finder->context->arena, err);
}

bool cv_finder_overlaps_table(const struct cv_finder *finder, struct cv_range range)
{
	cv_vec_each(table, &finder->tables) {
		if (table->offset >= range.offset ? table->offset - range.offset < range.size :
						    range.offset - table->offset < table->size)
			return true;
	}
	return false;
}

const char *cv_finder_share(struct cv_finder *finder, const char *name, size_t length)
{
	cv_buffer_resize(&finder->name, 0);
	cv_buffer_append(&finder->name, name, length);

	const char *shared = cv_map_get(&finder->names, cv_buffer_text(&finder->name));

	if (!shared) {
		shared = cv_arena_copy(finder->context->arena, name, length);
		cv_map_put(&finder->names, &finder->scratch, shared, shared);
	}
	return shared;
}

void cv_finder_add_kernel(struct cv_finder *finder, const char *name, size_t length)
{
	cv_vec_push(&finder->scratch, &finder->kernels, cv_finder_share(finder, name, length));
}

void cv_finder_add_unit(struct cv_finder *finder, const struct cv_unit *unit)
{
	struct cv_unit *kept = cv_vec_add(&finder->scratch, &finder->units);

	cv_strings_sort_unique(&finder->kernels);
	*kept = *unit;
	kept->kernels = finder->kernels;
	cv_vec_move(finder->context->arena, &kept->kernels);
	cv_vec_move(finder->context->arena, &kept->entries);
	cv_vec_move(finder->context->arena, &kept->kernel_sizes);
	finder->kernels.count = 0;
}

int cv_finder_add_other(struct cv_finder *finder, struct cv_other_code code, struct cv_error *err)
{
	CV_TRY(cv_finder_count(finder, code.offset, err));
	cv_strings_sort_unique(&code.targets);
	cv_vec_move(finder->context->arena, &code.targets);
	cv_vec_push(&finder->scratch, &finder->other_code, code);
	return 0;
}

bool cv_finder_read_start(struct cv_finder *finder, cv_code_reader *read, uint64_t *end)
{
	struct cv_error err;

	if (read(finder, 0, end, &err) < 0) {
		cv_finder_add_damage(finder, &err);
		*end = 1;
	}
	return true;
}
