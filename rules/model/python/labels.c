#include "rules/model/python/labels.h"

#include <string.h>

#include "rules/data/glibc.h"
#include "rules/model/alternative.h"

struct audit {
	struct cv_model *model;
	struct cv_arena *scratch;
	const struct cv_wheel_promise *promise;
	struct cv_version cuda; /* of a "+cu121" label */
	struct cv_map bundled;	/* SONAMEs and families that the wheel holds itself */
	cv_dependencies requirements;
	struct cv_map worst;	    /* of the faults, by label */
	const struct cv_file *file; /* that is being audited */
	cv_floors floors;	    /* of that file */
};

static bool is_proved(const struct audit *audit, const struct cv_label_fault *fault)
{
	return audit->model->loaded[fault->head.file->index] && !fault->head.doubt;
}

/* Keeps the worst of each promise. One of several alternatives keeps its own, or it would seem to work. */
static void add_fault(struct audit *audit, struct cv_label_fault fault, bool is_rare)
{
	const struct cv_file *file = audit->file;
	const char *key = cv_arena_printf(audit->scratch, "%s %s", fault.label,
					  cv_alternative_key(audit->scratch, file) ? file->name : "");
	struct cv_label_fault *worst = cv_map_get(&audit->worst, key);

	fault.head = (struct cv_fault){ .kind = CV_FAULT_LABEL,
					.doubt = is_rare ? CV_DOUBT_RARE_MACHINE : CV_DOUBT_NONE,
					.file = file };
	fault.promise = audit->promise;
	fault.cuda = audit->cuda;
	if (!worst) {
		worst = cv_model_fault(audit->model, struct cv_label_fault, CV_FAULT_LABEL, file);
		*worst = fault;
		cv_map_put(&audit->worst, audit->scratch, key, worst);
	}
	if ((CV_COMPARE(is_proved(audit, &fault), is_proved(audit, worst)) ?:
		     cv_version_compare(fault.needed, worst->needed)) > 0)
		*worst = fault;
}

static void audit_cpu(struct audit *audit)
{
	const struct cv_wheel_promise *promise = audit->promise;
	const struct cv_host *host = &audit->file->binary->host;
	bool is_promised = !promise->is_pure &&
			   (!promise->machines.count || cv_strings_contain(&promise->machines, host->machine));

	/* Wheels carry tools and samples for other CPUs, which do no harm. */
	if (!is_promised && audit->model->loaded[audit->file->index])
		add_fault(audit, (struct cv_label_fault){ .breach = CV_BREACH_CPU, .label = "CPU" },
			  promise->is_pure && !host->python_module);
}

static void audit_c_library(struct audit *audit)
{
	const struct cv_wheel_promise *promise = audit->promise;
	const struct cv_floor *glibc = cv_floors_find(&audit->floors, "glibc");
	const struct cv_floor *cxx =
		cv_map_get(&audit->bundled, "libstdc++") ? NULL : cv_floors_find(&audit->floors, "GLIBCXX");
	bool is_rare = promise->is_only_in_name;

	if (glibc && promise->is_musl_only)
		add_fault(audit, (struct cv_label_fault){ .breach = CV_BREACH_MUSL, .label = "musl" }, is_rare);
	else if (glibc && cv_version_known(promise->glibc) &&
		 cv_version_compare(cv_version_cut(glibc->version, 2), promise->glibc) > 0)
		add_fault(audit,
			  (struct cv_label_fault){ .breach = CV_BREACH_GLIBC,
						   .label = "glibc",
						   .needed = glibc->version,
						   .floor = *glibc },
			  is_rare || cv_version_compare(glibc->version, CV_OLDEST_GLIBC) <= 0 ||
				  (cv_version_known(glibc->backported) &&
				   cv_version_compare(glibc->backported, promise->glibc) <= 0));
	else if (cxx && cv_version_known(promise->glibcxx) && cv_version_compare(cxx->version, promise->glibcxx) > 0)
		add_fault(audit,
			  (struct cv_label_fault){ .breach = CV_BREACH_GLIBCXX,
						   .label = "GLIBCXX",
						   .needed = cxx->version,
						   .floor = *cxx },
			  is_rare);
}

static void audit_cuda_label(struct audit *audit)
{
	struct cv_version cuda = audit->cuda;

	cv_vec_each(need, &audit->file->binary->host.needs) {
		uint32_t majors = cv_catalog_cuda_majors(need->soname);

		if (majors && !(majors & (1U << cuda.part[0])) && !cv_map_get(&audit->bundled, need->soname))
			add_fault(audit,
				  (struct cv_label_fault){
					  .breach = CV_BREACH_CUDA_LIBRARY, .label = "CUDA", .soname = need->soname },
				  false);
	}
	cv_vec_each(floor, &audit->floors) {
		if (cv_catalog_family_has(floor->library, "toolkit") && floor->symbol &&
		    !cv_map_get(&audit->bundled, floor->library) &&
		    cv_version_compare(cv_version_cut(floor->version, cuda.count), cuda) > 0)
			add_fault(audit,
				  (struct cv_label_fault){
					  .breach = CV_BREACH_CUDA_SYMBOL, .label = "CUDA", .floor = *floor },
				  false);
	}

	/* A later runtime needs a later driver, even where the wheel brings it along. */
	struct cv_driver_need runtime =
		cv_driver_need_of_runtime(audit->model->arena, audit->model->inventory, audit->file);

	if (runtime.cuda.part[0] > cuda.part[0])
		add_fault(audit,
			  (struct cv_label_fault){
				  .breach = CV_BREACH_CUDA_RUNTIME, .label = "CUDA", .runtime = runtime },
			  false);
}

static void audit_bound(struct audit *audit, const struct cv_dependency *requirement, const struct cv_floor *floor)
{
	bool is_bounded = cv_version_known(requirement->lowest);
	unsigned major = cv_dependency_cuda_major(requirement);
	struct cv_version lowest = is_bounded ? requirement->lowest :
						cv_version_of(floor->version.part[0] == major ? major : UINT32_MAX, 0);

	/* With no bound, or under an extra, installers take the newest release: only an old environment goes wrong. */
	if (cv_version_compare(lowest, cv_version_cut(floor->version, CV_MAX(lowest.count, 2))) < 0)
		add_fault(audit,
			  (struct cv_label_fault){ .breach = CV_BREACH_BOUND,
						   .label = requirement->name,
						   .needed = floor->version,
						   .floor = *floor,
						   .requirement = requirement },
			  !is_bounded || requirement->for_extra);
}

/* The metapackage has the number of its CUDA release, and an extra for each of NVIDIA's wheels. */
static void audit_toolkit(struct audit *audit, const struct cv_catalog_row *row, const struct cv_floor *floor)
{
	cv_vec_each(requirement, &audit->requirements) {
		if (cv_text_equal(requirement->name, "cuda-toolkit") && cv_catalog_in_kit(row, "cuda") &&
		    (strstr(requirement->text, row->family) || strstr(requirement->text, "[all]")))
			audit_bound(audit, requirement, floor);
	}
}

static void audit_need(struct audit *audit, const char *soname)
{
	const struct cv_catalog_row *row = cv_catalog_find(soname);
	const struct cv_floor *floor = row && row->family ? cv_floors_find(&audit->floors, row->family) : NULL;
	const struct cv_dependency *wrong = NULL;
	bool is_brought = false;

	if (!row || !row->package || cv_map_get(&audit->bundled, soname))
		return;
	cv_vec_each(requirement, &audit->requirements) {
		if (!cv_dependency_is_for(requirement, row))
			continue;
		if (!cv_dependency_brings(requirement, soname)) {
			wrong = requirement->for_extra ? wrong : requirement;
			continue;
		}
		is_brought = true;
		if (floor)
			audit_bound(audit, requirement, floor);
	}
	if (!is_brought && floor && floor->symbol)
		audit_toolkit(audit, row, floor);
	if (wrong && !is_brought)
		add_fault(audit,
			  (struct cv_label_fault){ .breach = CV_BREACH_OTHER_CUDA,
						   .label = wrong->name,
						   .soname = soname,
						   .requirement = wrong },
			  false);
}

static void audit_file(struct audit *audit, const struct cv_file *file)
{
	const struct cv_host *host = &file->binary->host;

	if (host->type != CV_HOST_LIBRARY && host->type != CV_HOST_PROGRAM)
		return;
	audit->file = file;
	audit_cpu(audit);
	if (audit->promise->machines.count && !cv_strings_contain(&audit->promise->machines, host->machine))
		return;
	audit->floors = cv_floors_of_file(audit->scratch, file);
	audit_c_library(audit);
	if (cv_version_known(audit->cuda))
		audit_cuda_label(audit);
	cv_vec_each(need, &host->needs)
		audit_need(audit, need->soname);
}

static void find_bundled(struct audit *audit, const struct cv_volume *wheel)
{
	cv_vec_each(node, &wheel->nodes) {
		const char *soname = (*node)->file ? (*node)->file->binary->host.soname : NULL;
		const struct cv_catalog_row *row =
			soname ? cv_catalog_find(cv_soname_original(audit->scratch, soname)) : NULL;

		if (soname)
			cv_map_put(&audit->bundled, audit->scratch, soname, *node);
		if (row && row->family)
			cv_map_put(&audit->bundled, audit->scratch, row->family, *node);
	}
}

static void audit_wheel(struct cv_model *model, const struct cv_volume *wheel)
{
	CV_AUTO(arena) struct cv_arena scratch = { 0 };
	struct cv_wheel_promise *promise = cv_arena_new(model->arena, struct cv_wheel_promise);
	struct audit audit = { .model = model, .scratch = &scratch, .promise = promise };

	*promise = cv_wheel_promise(model->arena, wheel);
	audit.cuda = cv_wheel_cuda_label(wheel->package->version);
	audit.requirements = cv_dependencies_of(model->arena, wheel->package,
						promise->machines.count == 1 ? promise->machines.items[0] : NULL);
	find_bundled(&audit, wheel);
	cv_vec_each(node, &wheel->nodes) {
		if ((*node)->file && (*node)->file->binary->host.machine)
			audit_file(&audit, (*node)->file);
	}
}

void cv_labels_run(struct cv_model *model)
{
	cv_vec_each(volume, &model->inventory->volumes) {
		if (cv_text_equal((*volume)->kind, "wheel") && (*volume)->package &&
		    (*volume)->input->role == CV_ROLE_SUBJECT)
			audit_wheel(model, *volume);
	}
}
