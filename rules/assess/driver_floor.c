/* The oldest driver that an artifact works with: what a scan can say without a target. */
#include "formats/base/text.h"
#include "rules/assess/optional.h"
#include "rules/component/driver_need.h"
#include "rules/model/driver/judgement.h"
#include "rules/model/start/requirement.h"

static void raise_floor(struct cv_driver_floor *floor, struct cv_version cuda, const char *reason,
			const struct cv_file *file)
{
	if (cv_version_compare(cuda, floor->cuda) > 0)
		*floor = (struct cv_driver_floor){ .cuda = cuda, .reason = reason, .file = file };
}

static void raise_for_unit(struct cv_driver_floor *floor, struct cv_arena *arena, const struct cv_judgement *judgement,
			   const struct cv_judged_unit *judged)
{
	const struct cv_entry *entry = judged->choice.entry;

	if (judged->choice.outcome > CV_RUNS_BY_JIT || !entry ||
	    (entry->kind == CV_CODE_PTX && judgement->nvidia &&
	     (cv_judgement_spares_ptx(judgement) || !judged->widest)))
		return;

	struct cv_version level = cv_entry_level(entry);
	bool for_zstd = entry->compression == CV_COMPRESSION_ZSTD && cv_version_compare(level, CV_ZSTD_LEVEL) == 0;

	if (entry->kind == CV_CODE_SASS) {
		struct cv_version toolkit = cv_entry_toolkit(judged->choice.member ?: judged->unit, entry);
		struct cv_version needed = judged->choice.member ? toolkit : cv_driver_need_level(toolkit);

		if (cv_version_compare(needed, floor->cuda) > 0)
			raise_floor(floor, needed,
				    cv_arena_printf(arena, "has cubins from CUDA %s", cv_version_text(arena, toolkit)),
				    judgement->file);
	}
	if (cv_version_compare(level, floor->cuda) <= 0 || (for_zstd && judged->unit->form != CV_FORM_FATBIN))
		return;
	raise_floor(floor, level,
		    for_zstd ? "has zstd fatbins" :
			       cv_arena_printf(arena, "has PTX ISA %s", cv_version_text(arena, entry->isa)),
		    judgement->file);
}

/* Clears *@runs when the file has code for some GPUs and none for this one. */
static struct cv_driver_floor floor_of_file(struct cv_arena *arena, const struct cv_inventory *inventory,
					    const struct cv_file *file, uint16_t sm, bool *runs)
{
	CV_AUTO(arena) struct cv_arena scratch = { 0 };
	struct cv_judgement judgement = cv_judgement_of(&scratch, file, (struct cv_gpu){ .sm = sm });
	struct cv_driver_need runtime = cv_driver_need_of_runtime(&scratch, inventory, file);
	struct cv_driver_need calls = cv_driver_need_of_calls(&scratch, file);
	struct cv_driver_floor floor = { 0 };

	raise_floor(&floor, runtime.cuda, runtime.reason, file);
	raise_floor(&floor, calls.cuda, calls.reason, file);
	cv_vec_each(judged, &judgement.units)
		raise_for_unit(&floor, &scratch, &judgement, judged);
	floor.reason = cv_arena_string(arena, floor.reason);
	*runs = !judgement.units.count || judgement.outcome <= CV_UNDECIDED;
	return floor;
}

/* Of a set of alternatives, the one that asks least counts. */
struct part {
	struct cv_driver_floor floor;
	bool runs;
	bool required;
};

static struct cv_driver_floor floor_of_files(struct cv_arena *arena, const struct cv_inventory *inventory, uint16_t sm)
{
	CV_AUTO(arena) struct cv_arena scratch = { 0 };
	struct cv_driver_floor floors[2] = { 0 };
	struct cv_map alternatives = { 0 };
	CV_VEC(struct part *) parts = { 0 };

	cv_vec_each(file, &inventory->files) {
		struct part own = { .required = (*file)->binary->host.type == CV_HOST_LIBRARY };

		if (!cv_file_is_subject(*file))
			continue;
		own.floor = floor_of_file(arena, inventory, *file, sm, &own.runs);
		if (!cv_version_known(own.floor.cuda))
			continue;

		const char *key = cv_optional_key(&scratch, *file) ?: (*file)->path;
		struct part *part = cv_map_get(&alternatives, key);

		if (!part) {
			part = cv_arena_new(&scratch, struct part);
			cv_map_put(&alternatives, &scratch, key, part);
			cv_vec_push(&scratch, &parts, part);
		}
		if (!part->floor.file || own.runs > part->runs ||
		    (own.runs == part->runs && cv_version_compare(own.floor.cuda, part->floor.cuda) < 0))
			*part = own;
	}
	cv_vec_each(part, &parts)
		raise_floor(&floors[(*part)->required], (*part)->floor.cuda, (*part)->floor.reason,
			    (*part)->floor.file);
	/* Programs, archives and loose files count only where no library asks anything. */
	return floors[true].file ? floors[true] : floors[false];
}

/* The first level at which the image starts on any GPU: without the exceptions that it makes for some brands. */
static void raise_for_image(struct cv_driver_floor *floor, struct cv_arena *arena, const struct cv_image *image)
{
	CV_AUTO(arena) struct cv_arena scratch = { 0 };
	cv_requirements requirements = cv_requirements_of(&scratch, image, NULL);

	cv_vec_each(requirement, &requirements) {
		const char *level = cv_text_after(requirement->expression, "cuda>=");
		struct cv_version cuda = level ? cv_version_scan(&level) : (struct cv_version){ 0 };

		if (cv_version_compare(cuda, floor->cuda) > 0)
			raise_floor(floor, cv_version_of(cuda.part[0], cuda.part[1]),
				    cv_arena_printf(arena, "the image sets %s", requirement->variable), NULL);
	}
}

struct cv_driver_floor cv_coverage_driver_floor(struct cv_arena *arena, const struct cv_inventory *inventory,
						const struct cv_file *file, uint16_t sm)
{
	const struct cv_architecture *architecture = cv_facts_architecture(sm);
	bool runs;
	struct cv_driver_floor floor =
		file ? floor_of_file(arena, inventory, file, sm, &runs) : floor_of_files(arena, inventory, sm);

	for (size_t i = 0; !file && i < inventory->volumes.count; i++) {
		const struct cv_volume *volume = inventory->volumes.items[i];

		if (volume->image && !volume->parent && volume->input->role == CV_ROLE_SUBJECT)
			raise_for_image(&floor, arena, volume->image);
	}
	if (architecture && cv_version_known(floor.cuda))
		raise_floor(&floor, architecture->first_level, "the first driver for this GPU", NULL);

	const struct cv_cuda_release *release = cv_facts_release(floor.cuda);

	if (release)
		floor.driver = release->first_driver;
	return floor;
}
