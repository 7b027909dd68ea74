/* What is true of each file whatever the GPU: whether it gets loaded, and whose it is. */
#include "rules/assess/steps.h"
#include "rules/component/vendor.h"
#include "rules/model/alternative.h"

enum cv_file_role cv_record_role(const struct cv_record *record)
{
	static const enum cv_file_role roles[CV_REASONS] = {
		[CV_REASON_NAMED] = CV_FILE_ENTRY,	     [CV_REASON_REACHED] = CV_FILE_LOADED,
		[CV_REASON_BEST_CODE] = CV_FILE_LOADED,	     [CV_REASON_ALTERNATIVE] = CV_FILE_OPTIONAL,
		[CV_REASON_FOR_OPTIONAL] = CV_FILE_OPTIONAL, [CV_REASON_SPECIALISED] = CV_FILE_OPTIONAL,
		[CV_REASON_FEATURE] = CV_FILE_OPTIONAL,	     [CV_REASON_ARCHIVE_MEMBER] = CV_FILE_OPTIONAL,
		[CV_REASON_OTHER_VENDOR] = CV_FILE_OPTIONAL, [CV_REASON_OTHER_ENGINE] = CV_FILE_OPTIONAL,
		[CV_REASON_REBUILT] = CV_FILE_OPTIONAL,	     [CV_REASON_UNUSED] = CV_FILE_IDLE,
		[CV_REASON_UNOPENED] = CV_FILE_IDLE,	     [CV_REASON_STRAY] = CV_FILE_IDLE,
		[CV_REASON_SAMPLE] = CV_FILE_SAMPLE,
	};

	return roles[record->reason];
}

/* A Windows binary with GPU code is never one. */
static bool is_stray(const struct cv_map *volumes_with_elf, const struct cv_file *file)
{
	if (!cv_file_is_windows(file) || file->binary->units.count)
		return false;
	for (const struct cv_volume *volume = file->volume; volume; volume = volume->parent) {
		if (cv_map_get(volumes_with_elf, volume->path))
			return true;
	}
	return false;
}

static enum cv_reason reason_of(const struct cv_assessment *assessment, const struct cv_map *volumes_with_elf,
				const struct cv_file *file)
{
	if (cv_loading_root_kind(assessment->loading, file) == CV_ROOT_NAMED)
		return CV_REASON_NAMED;
	if (assessment->model.loaded[file->index])
		return CV_REASON_REACHED;
	if (is_stray(volumes_with_elf, file))
		return CV_REASON_STRAY;
	if (cv_file_is_sample(file))
		return CV_REASON_SAMPLE;
	return file->volume->parent ? CV_REASON_UNOPENED : CV_REASON_UNUSED;
}

/* The applications of an Erlang release are built with it, from source. */
static enum cv_owner owner_of(const struct cv_file *file)
{
	const struct cv_package *package = cv_file_package(file);

	if (cv_vendor_owns_file(file))
		return CV_OWNER_NVIDIA;
	if (!cv_file_is_subject(file) || (package && package->installed && !cv_text_equal(package->type, "otp") &&
					  !cv_text_equal(package->type, "hex")))
		return CV_OWNER_INSTALLED;
	return CV_OWNER_BUILD;
}

static void mark_nvidias_build(struct cv_assessment *assessment, const struct cv_build *build)
{
	cv_vec_each(file, &build->files) {
		if ((*file)->binary->host.type != CV_HOST_NONE &&
		    assessment->records[(*file)->index].owner != CV_OWNER_NVIDIA)
			return;
	}
	cv_vec_each(file, &build->files)
		assessment->records[(*file)->index].is_all_nvidias = true;
}

void cv_records_create(struct cv_assessment *assessment)
{
	CV_AUTO(arena) struct cv_arena scratch = { 0 };
	const struct cv_model *model = &assessment->model;
	struct cv_map volumes_with_elf = { 0 };

	assessment->records = cv_arena_alloc(model->arena, model->inventory->files.count, sizeof(*assessment->records));
	cv_vec_each(file, &model->inventory->files) {
		if (cv_text_equal((*file)->binary->format, "elf"))
			cv_map_put(&volumes_with_elf, &scratch, (*file)->volume->path, *file);
	}
	cv_vec_each(each, &model->inventory->files) {
		const struct cv_file *file = *each;
		enum cv_reason reason = reason_of(assessment, &volumes_with_elf, file);

		assessment->records[file->index] = (struct cv_record){
			.file = file,
			.bundle = model->bundles.of_file[file->index],
			.alternatives = cv_model_concerns(model, file) ? cv_alternative_key(model->arena, file) : NULL,
			.owner = owner_of(file),
			.is_loaded = model->loaded[file->index],
			.reason = reason,
			.reason_without_gpu = reason,
		};
	}
	cv_vec_each(build, &model->bundles.builds)
		mark_nvidias_build(assessment, *build);
}
