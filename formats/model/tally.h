/* Device code added up by kind, architecture and ISA, as reports and diffs show it. */
#ifndef CV_MODEL_TALLY_H
#define CV_MODEL_TALLY_H

#include "formats/model/inventory.h"

struct cv_tally_row {
	enum cv_code_kind kind;
	struct cv_arch arch;
	struct cv_version isa;
	const char *section; /* NULL unless CV_TALLY_BY_SECTION */
	uint64_t count;
	uint64_t size;
};

/** Sorted by kind, architecture, ISA and section. A zeroed one is empty. */
typedef CV_VEC(struct cv_tally_row) cv_tally;

enum {
	CV_TALLY_KERNELS_ONLY = 1, /* leave out units without kernels */
	CV_TALLY_BY_SECTION = 2,
	CV_TALLY_BY_ISA = 4, /* otherwise a row has the highest ISA of its entries */
};

void cv_tally_add_unit(cv_tally *tally, struct cv_arena *arena, const struct cv_unit *unit, unsigned flags);
void cv_tally_add_binary(cv_tally *tally, struct cv_arena *arena, const struct cv_binary *binary, unsigned flags);

/** The tally of all files that are being asked about. */
cv_tally cv_tally_of_inventory(struct cv_arena *arena, const struct cv_inventory *inventory, unsigned flags);

/** Appends the targets of AMD's code in @binary, with repeats. */
void cv_amd_targets_add(cv_strings *targets, struct cv_arena *arena, const struct cv_binary *binary);

/** The same, sorted and each once: of @binary, and of all files that are being asked about. */
cv_strings cv_amd_targets_of(struct cv_arena *arena, const struct cv_binary *binary);
cv_strings cv_amd_targets_of_inventory(struct cv_arena *arena, const struct cv_inventory *inventory);

#endif
