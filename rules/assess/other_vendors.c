/* Files for AMD's and Intel's GPUs: back ends that are not picked beside a CUDA one, and a failure without one. */
#include "rules/assess/steps.h"
#include "rules/component/gpu_use.h"

static bool has_cuda(const cv_files *files)
{
	cv_vec_each(file, files) {
		if (cv_file_links_gpu_code(*file) && !cv_file_is_sample(*file))
			return true;
	}
	return false;
}

/* A file that the user names, or that a file for any GPU needs, is loaded whatever it is for. */
static bool is_picked_by_gpu(const struct cv_assessment *assessment, const struct cv_record *record)
{
	const struct cv_file *root = cv_loading_root(assessment->loading, record->file) ?: record->file;

	return cv_loading_root_kind(assessment->loading, root) != CV_ROOT_NAMED &&
	       cv_file_is_for_other_vendor(record->file) && cv_file_is_for_other_vendor(root);
}

static void pass_over(struct cv_assessment *assessment, const struct cv_bundle *bundle)
{
	cv_vec_each(file, &bundle->files) {
		struct cv_record *record = &assessment->records[(*file)->index];

		if (is_picked_by_gpu(assessment, record))
			record->reason = record->reason_without_gpu = CV_REASON_OTHER_VENDOR;
	}
}

/* The file that stands for the AMD code of @bundle: one that is loaded, and then the largest. Or NULL. */
static struct cv_record *main_amd_file(struct cv_assessment *assessment, const struct cv_bundle *bundle)
{
	struct cv_record *best = NULL;

	cv_vec_each(file, &bundle->files) {
		struct cv_record *record = &assessment->records[(*file)->index];

		if (!cv_binary_has_amd_code((*file)->binary) || record->reason == CV_REASON_SAMPLE)
			continue;
		if (!best ||
		    (CV_COMPARE(record->is_loaded, best->is_loaded) ?: CV_COMPARE((*file)->size, best->file->size)) > 0)
			best = record;
	}
	return best;
}

static void judge_build(struct cv_assessment *assessment, const struct cv_build *build)
{
	bool any_for_others = false;

	cv_vec_each(file, &build->files)
		any_for_others = any_for_others || cv_file_is_for_other_vendor(*file);

	bool build_has_cuda = any_for_others && has_cuda(&build->files);

	for (size_t i = 0; any_for_others && i < build->bundles.count; i++) {
		const struct cv_bundle *bundle = build->bundles.items[i];
		struct cv_record *amd = has_cuda(&bundle->files) ? NULL : main_amd_file(assessment, bundle);

		if (build_has_cuda && !(amd && amd->is_loaded)) {
			pass_over(assessment, bundle);
		} else if (amd && assessment->model.target->sm) {
			(void)cv_model_fault(&assessment->model, struct cv_fault, CV_FAULT_AMD_CODE, amd->file);
			if (cv_record_role(amd) < CV_FILE_LOADED)
				amd->reason = CV_REASON_BEST_CODE;
		}
	}
}

static bool is_passed_over(const struct cv_assessment *assessment, const struct cv_file *file)
{
	return file && cv_assessment_record(assessment, file)->reason == CV_REASON_OTHER_VENDOR;
}

void cv_other_vendors_assign(struct cv_assessment *assessment)
{
	struct cv_model *model = &assessment->model;
	size_t faults = 0, assumptions = 0;

	cv_vec_each(build, &model->bundles.builds)
		judge_build(assessment, *build);

	/* What such a back end needs is no concern of a machine with NVIDIA's GPU. */
	cv_vec_each(fault, &model->faults) {
		if (!is_passed_over(assessment, (*fault)->file))
			model->faults.items[faults++] = *fault;
	}
	cv_vec_each(assumption, &model->assumptions) {
		if (!is_passed_over(assessment, assumption->file))
			model->assumptions.items[assumptions++] = *assumption;
	}
	model->faults.count = faults;
	model->assumptions.count = assumptions;
}
