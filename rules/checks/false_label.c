#include <string.h>

#include "formats/base/path.h"
#include "formats/base/pattern.h"
#include "formats/base/text.h"
#include "rules/assess/optional.h"
#include "rules/checks/checks.h"
#include "rules/checks/loader_words.h"
#include "rules/component/driver_need.h"
#include "rules/component/floor.h"
#include "rules/data/catalog.h"
#include "rules/model/python/dependency.h"
#include "rules/model/python/wheel_tag.h"

/* No system that CUDA 10 or later runs on has an older glibc, so a tag that is false only below this harms nobody. */
#define OLDEST_GLIBC_WITH_CUDA cv_version_of(2, 17)

/* One promise that a file breaks. */
struct breach {
	const char *promise; /* what tells it from the wheel's other promises */
	const struct cv_file *file;
	enum cv_severity severity;
	struct cv_version needed;
	const char *message;
	const char *predicts;
	const char *fix;
};

struct audit {
	struct cv_check *check;
	struct cv_arena *arena;
	const struct cv_volume *wheel;
	struct cv_wheel_promise promise;
	struct cv_version cuda; /* of a "+cu121" label */
	struct cv_map bundled;	/* SONAMEs and families that the wheel holds itself */
	cv_dependencies requirements;
	CV_VEC(struct breach *) breaches;
	struct cv_map worst; /* of those, by promise */
};

/* Keeps the worst of each promise. One of several alternatives keeps its own, or it would seem to work. */
static void add_breach(struct audit *audit, struct breach breach)
{
	struct cv_arena *arena = audit->arena;
	const char *key = cv_arena_printf(arena, "%s %s", breach.promise,
					  cv_optional_key(arena, breach.file) ? breach.file->name : "");
	struct breach *worst = cv_map_get(&audit->worst, key);

	if (!cv_loading_reaches(audit->check->loading, breach.file))
		breach.severity = CV_WARNING;
	if (!worst) {
		worst = cv_arena_new(arena, struct breach);
		*worst = breach;
		cv_map_put(&audit->worst, arena, key, worst);
		cv_vec_push(arena, &audit->breaches, worst);
	}
	if ((CV_COMPARE(breach.severity, worst->severity) ?: cv_version_compare(breach.needed, worst->needed)) > 0)
		*worst = breach;
}

/* "glibc 2.34, for pthread_create" */
static const char *floor_text(struct cv_arena *arena, const struct cv_floor *floor)
{
	return cv_arena_printf(arena, "%s %s%s%s", floor->title, cv_version_text(arena, floor->version),
			       floor->symbol ? ", for " : "", floor->symbol ?: "");
}

static void audit_cpu(struct audit *audit, const struct cv_file *file)
{
	const struct cv_wheel_promise *promise = &audit->promise;
	const char *machine = file->binary->host.machine;
	bool is_promised =
		promise->is_pure ? false : !promise->machines.count || cv_strings_contain(&promise->machines, machine);

	/* Wheels carry tools and samples for other CPUs, which do no harm. */
	if (is_promised || !cv_loading_reaches(audit->check->loading, file))
		return;
	add_breach(audit,
		   (struct breach){
			   .promise = "CPU",
			   .file = file,
			   .severity = promise->is_pure && !file->binary->host.python_module ? CV_WARNING : CV_ERROR,
			   .message = cv_arena_printf(audit->arena, "is for %s, but the wheel is tagged %s", machine,
						      promise->platforms),
			   .predicts = CV_LOADER_NOT_FOUND,
			   .fix = cv_arena_printf(audit->arena,
						  "tag the wheel for %s, or build the file for the CPU of the tag",
						  machine) });
}

static void audit_c_library(struct audit *audit, const struct cv_file *file, const cv_floors *floors)
{
	struct cv_arena *arena = audit->arena;
	const struct cv_wheel_promise *promise = &audit->promise;
	const struct cv_floor *glibc = cv_floors_find(floors, "glibc");
	const struct cv_floor *cxx =
		cv_map_get(&audit->bundled, "libstdc++") ? NULL : cv_floors_find(floors, "GLIBCXX");
	bool is_glibc_newer = glibc && cv_version_known(promise->glibc) &&
			      cv_version_compare(cv_version_cut(glibc->version, 2), promise->glibc) > 0;
	struct breach breach = { .file = file, .severity = promise->is_only_in_name ? CV_WARNING : CV_ERROR };

	if (glibc && promise->is_musl_only) {
		breach.promise = "musl";
		breach.message = cv_arena_printf(arena, "needs glibc, but the wheel is tagged %s", promise->platforms);
		breach.predicts = "Error relocating: symbol not found";
		breach.fix = "build it against musl, or tag the wheel manylinux";
	} else if (is_glibc_newer) {
		breach.promise = "glibc";
		breach.needed = glibc->version;
		breach.message =
			cv_arena_printf(arena, "needs %s, but the tag %s promises %s", floor_text(arena, glibc),
					promise->tag, cv_version_text(arena, promise->glibc));
		breach.predicts =
			cv_arena_printf(arena, "version `GLIBC_%s' not found", cv_version_text(arena, glibc->version));
		breach.fix = cv_arena_printf(
			arena, "build in the manylinux image of that tag, or tag the wheel manylinux_%u_%u",
			glibc->version.part[0], glibc->version.part[1]);
		if (cv_version_compare(glibc->version, OLDEST_GLIBC_WITH_CUDA) <= 0)
			breach.severity = CV_WARNING;
	} else if (cxx && cv_version_known(promise->glibcxx) &&
		   cv_version_compare(cxx->version, promise->glibcxx) > 0) {
		breach.promise = "GLIBCXX";
		breach.needed = cxx->version;
		breach.message =
			cv_arena_printf(arena, "needs %s, but systems of the tag %s have only %s",
					floor_text(arena, cxx), promise->tag, cv_version_text(arena, promise->glibcxx));
		breach.predicts =
			cv_arena_printf(arena, "version `GLIBCXX_%s' not found", cv_version_text(arena, cxx->version));
		breach.fix = "build in the manylinux image of that tag, or give the wheel a later one";
	}
	if (breach.promise)
		add_breach(audit, breach);
}

static void add_label_breach(struct audit *audit, const struct cv_file *file, const char *reason, const char *predicts)
{
	struct cv_arena *arena = audit->arena;

	add_breach(
		audit,
		(struct breach){
			.promise = "CUDA",
			.file = file,
			.severity = CV_ERROR,
			.message = cv_arena_printf(arena, "%s, but the version %s promises CUDA %s", reason,
						   audit->wheel->package->version, cv_version_text(arena, audit->cuda)),
			.predicts = predicts,
			.fix = cv_arena_printf(
				arena, "build it with CUDA %s, or label the wheel with the CUDA that it was built with",
				cv_version_text(arena, audit->cuda)) });
}

static const char *not_found(struct cv_arena *arena, const char *soname)
{
	return cv_arena_printf(arena, "%s: " CV_LOADER_NOT_FOUND, soname);
}

static void audit_label(struct audit *audit, const struct cv_file *file, const cv_floors *floors)
{
	struct cv_arena *arena = audit->arena;

	cv_vec_each(need, &file->binary->host.needs) {
		uint32_t majors = cv_catalog_cuda_majors(need->soname);

		if (majors && !(majors & (1U << audit->cuda.part[0])) && !cv_map_get(&audit->bundled, need->soname))
			add_label_breach(
				audit, file,
				cv_arena_printf(arena, "needs %s, of CUDA %d", need->soname, __builtin_ctz(majors)),
				not_found(arena, need->soname));
	}
	cv_vec_each(floor, floors) {
		bool is_toolkits = cv_text_equal(floor->library, "cudart") || cv_text_equal(floor->library, "cublas") ||
				   cv_text_equal(floor->library, "nvjitlink");

		if (is_toolkits && floor->symbol && !cv_map_get(&audit->bundled, floor->library) &&
		    cv_version_compare(cv_version_cut(floor->version, audit->cuda.count), audit->cuda) > 0)
			add_label_breach(audit, file, cv_arena_printf(arena, "needs %s", floor_text(arena, floor)),
					 cv_arena_printf(arena, "undefined symbol: %s", floor->symbol));
	}

	/* A later runtime needs a later driver, even where the wheel brings it along. */
	struct cv_driver_need runtime = cv_driver_need_of_runtime(arena, audit->check->inventory, file);

	if (runtime.cuda.part[0] > audit->cuda.part[0])
		add_label_breach(audit, file, runtime.reason, runtime.predicts);
}

static void audit_bound(struct audit *audit, const struct cv_file *file, const struct cv_dependency *requirement,
			const struct cv_floor *floor)
{
	struct cv_arena *arena = audit->arena;
	bool is_bounded = cv_version_known(requirement->lowest);
	unsigned major = cv_dependency_cuda_major(requirement);
	struct cv_version lowest = is_bounded ? requirement->lowest :
						cv_version_of(floor->version.part[0] == major ? major : UINT32_MAX, 0);
	const char *version = cv_version_text(arena, floor->version);

	if (cv_version_compare(lowest, cv_version_cut(floor->version, CV_MAX(lowest.count, 2))) >= 0)
		return;

	/* With no bound, or under an extra, installers take the newest release: only an old environment goes wrong. */
	add_breach(audit, (struct breach){ .promise = requirement->name,
					   .file = file,
					   .severity = is_bounded && !requirement->for_extra ? CV_ERROR : CV_WARNING,
					   .needed = floor->version,
					   .message = cv_arena_printf(arena, "needs %s, but the wheel requires only %s",
								      floor_text(arena, floor), requirement->text),
					   .predicts = floor->symbol ? cv_arena_printf(arena, "undefined symbol: %s",
										       floor->symbol) :
								       CV_LOADER_NOT_FOUND,
					   .fix = cv_arena_printf(arena, "raise the bound to %s: %s>=%s", version,
								  requirement->name, version) });
}

/* The metapackage has the number of its CUDA release, and an extra for each of NVIDIA's wheels. */
static void audit_toolkit(struct audit *audit, const struct cv_file *file, const struct cv_catalog_row *row,
			  const struct cv_floor *floor)
{
	cv_vec_each(requirement, &audit->requirements) {
		if (cv_text_equal(requirement->name, "cuda-toolkit") && cv_catalog_in_kit(row, "cuda") &&
		    (strstr(requirement->text, row->family) || strstr(requirement->text, "[all]")))
			audit_bound(audit, file, requirement, floor);
	}
}

static void audit_need(struct audit *audit, const struct cv_file *file, const char *soname, const cv_floors *floors)
{
	const struct cv_catalog_row *row = cv_catalog_find(soname);
	const struct cv_floor *floor = row && row->family ? cv_floors_find(floors, row->family) : NULL;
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
			audit_bound(audit, file, requirement, floor);
	}
	if (!is_brought && floor && floor->symbol)
		audit_toolkit(audit, file, row, floor);
	if (wrong && !is_brought)
		add_breach(audit,
			   (struct breach){ .promise = wrong->name,
					    .file = file,
					    .severity = CV_ERROR,
					    .message = cv_arena_printf(
						    audit->arena,
						    "needs %s, but the wheel requires %s, which is for another CUDA",
						    soname, wrong->text),
					    .predicts = not_found(audit->arena, soname),
					    .fix = cv_arena_printf(audit->arena, "require the %s wheel of CUDA %d",
								   row->package,
								   __builtin_ctz(cv_catalog_cuda_majors(soname))) });
}

static void audit_file(struct audit *audit, const struct cv_file *file)
{
	const struct cv_host *host = &file->binary->host;

	if (host->type != CV_HOST_LIBRARY && host->type != CV_HOST_PROGRAM)
		return;
	audit_cpu(audit, file);
	if (audit->promise.machines.count && !cv_strings_contain(&audit->promise.machines, host->machine))
		return;

	cv_floors floors = cv_floors_of_file(audit->arena, file);

	audit_c_library(audit, file, &floors);
	if (cv_version_known(audit->cuda))
		audit_label(audit, file, &floors);
	cv_vec_each(need, &host->needs)
		audit_need(audit, file, need->soname, &floors);
}

static void find_bundled(struct audit *audit)
{
	cv_vec_each(node, &audit->wheel->nodes) {
		const char *soname = (*node)->file ? (*node)->file->binary->host.soname : NULL;
		const struct cv_catalog_row *row =
			soname ? cv_catalog_find(cv_soname_original(audit->arena, soname)) : NULL;

		if (soname)
			cv_map_put(&audit->bundled, audit->arena, soname, *node);
		if (row && row->family)
			cv_map_put(&audit->bundled, audit->arena, row->family, *node);
	}
}

static void audit_wheel(struct cv_check *check, const struct cv_volume *wheel)
{
	struct audit audit = { .check = check, .arena = check->arena, .wheel = wheel };

	audit.promise = cv_wheel_promise(check->arena, wheel);
	audit.cuda = cv_wheel_cuda_label(wheel->package->version);
	audit.requirements =
		cv_dependencies_of(check->arena, wheel->package,
				   audit.promise.machines.count == 1 ? audit.promise.machines.items[0] : NULL);
	find_bundled(&audit);
	cv_vec_each(node, &wheel->nodes) {
		if ((*node)->file && (*node)->file->binary->host.machine)
			audit_file(&audit, (*node)->file);
	}
	cv_vec_each(each, &audit.breaches) {
		const struct breach *breach = *each;
		struct cv_finding *finding =
			cv_check_report(check, breach->severity, breach->file, "%s", breach->message);
		const char *needed = cv_version_text(check->arena, breach->needed);

		finding->subject =
			needed ? cv_arena_printf(check->arena, "%s %s", breach->promise, needed) : breach->promise;
		finding->predicts = breach->predicts;
		finding->fix = breach->fix;
	}
}

static void check_labels(struct cv_check *check)
{
	cv_vec_each(volume, &check->inventory->volumes) {
		if (cv_text_equal((*volume)->kind, "wheel") && (*volume)->package &&
		    (*volume)->input->role == CV_ROLE_SUBJECT)
			audit_wheel(check, *volume);
	}
}

const struct cv_rule cv_rule_false_label = {
	.id = "false-label",
	.summary = "a wheel's tag, +cuXYZ label or dependency bound promises less than its binaries need",
	.explanation =
		"Installers trust a wheel's labels, so a false one puts it on machines where it cannot load. This compares "
		"the binaries with the CPU and the glibc and libstdc++ of the platform tag, with the CUDA of a +cuXYZ "
		"version, and with the lower bounds of nvidia-* requirements. It is an error for a file that gets loaded. "
		"It is a warning when the tag is only in the file name, when the need is no more than glibc 2.17, and when "
		"a requirement has no bound or belongs to an extra. Correct the label, or build for what it promises.",
	.any_target = true,
	.run = check_labels,
};
