#include "formats/model/tally.h"

#include <string.h>

#include "formats/base/text.h"

static int compare_rows(const struct cv_tally_row *a, const struct cv_tally_row *b, unsigned flags)
{
	int order = CV_COMPARE(a->kind, b->kind) ?: cv_arch_compare(a->arch, b->arch);

	if (!order && (flags & CV_TALLY_BY_ISA))
		order = cv_version_compare(a->isa, b->isa);
	return order ?: cv_text_compare(a->section, b->section);
}

static struct cv_tally_row *row_for(cv_tally *tally, struct cv_arena *arena, const struct cv_tally_row *key,
				    unsigned flags)
{
	size_t low = 0;

	for (size_t high = tally->count; low < high;) {
		size_t middle = low + (high - low) / 2;
		int order = compare_rows(&tally->items[middle], key, flags);

		if (order == 0)
			return &tally->items[middle];
		if (order < 0)
			low = middle + 1;
		else
			high = middle;
	}
	cv_vec_push(arena, tally, *key);
	memmove(&tally->items[low + 1], &tally->items[low], (tally->count - 1 - low) * sizeof(*key));
	tally->items[low] = *key;
	return &tally->items[low];
}

void cv_tally_add_unit(cv_tally *tally, struct cv_arena *arena, const struct cv_unit *unit, unsigned flags)
{
	if ((flags & CV_TALLY_KERNELS_ONLY) && !cv_unit_has_kernels(unit))
		return;
	cv_vec_each(entry, &unit->entries) {
		struct cv_tally_row key = { .kind = entry->kind, .arch = entry->arch, .isa = entry->isa };

		key.section = flags & CV_TALLY_BY_SECTION ? unit->section : NULL;

		struct cv_tally_row *row = row_for(tally, arena, &key, flags);

		row->count++;
		row->size += entry->size;
		if (cv_version_compare(entry->isa, row->isa) > 0)
			row->isa = entry->isa;
	}
}

void cv_tally_add_binary(cv_tally *tally, struct cv_arena *arena, const struct cv_binary *binary, unsigned flags)
{
	cv_vec_each(unit, &binary->units)
		cv_tally_add_unit(tally, arena, unit, flags);
}

cv_tally cv_tally_of_inventory(struct cv_arena *arena, const struct cv_inventory *inventory, unsigned flags)
{
	cv_tally tally = { 0 };

	cv_vec_each(file, &inventory->files) {
		if (cv_file_is_subject(*file))
			cv_tally_add_binary(&tally, arena, (*file)->binary, flags);
	}
	return tally;
}

void cv_amd_targets_add(cv_strings *targets, struct cv_arena *arena, const struct cv_binary *binary)
{
	cv_vec_each(code, &binary->other_code) {
		for (size_t i = 0; code->amd && i < code->targets.count; i++)
			cv_vec_push(arena, targets, code->targets.items[i]);
	}
}

cv_strings cv_amd_targets_of(struct cv_arena *arena, const struct cv_binary *binary)
{
	cv_strings targets = { 0 };

	cv_amd_targets_add(&targets, arena, binary);
	cv_strings_sort_unique(&targets);
	return targets;
}

cv_strings cv_amd_targets_of_inventory(struct cv_arena *arena, const struct cv_inventory *inventory)
{
	cv_strings targets = { 0 };

	cv_vec_each(file, &inventory->files) {
		if (cv_file_is_subject(*file))
			cv_amd_targets_add(&targets, arena, (*file)->binary);
	}
	cv_strings_sort_unique(&targets);
	return targets;
}
