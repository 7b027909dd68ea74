/*
 * Holds an inventory to a policy's requirements. A finding's subject is the policy's key and then what was found,
 * which lets a waiver name the key and a baseline notice that it got worse.
 */
#include <inttypes.h>

#include "formats/base/demangle.h"
#include "formats/base/text.h"
#include "formats/model/tally.h"
#include "rules/checks/checks.h"
#include "rules/component/floor.h"
#include "rules/diff/columns.h"
#include "rules/model/driver/judgement.h"
#include "rules/policy/policy.h"

struct audit {
	const struct cv_policy *policy;
	struct cv_arena *arena;
	const struct cv_overview *overview;
	const struct cv_inventory *inventory;
	struct cv_check_result *result;
};

CV_PRINTF(5, 6)
static struct cv_finding *report(const struct audit *audit, const char *path, const char *key, const char *found,
				 const char *format, ...)
{
	struct cv_finding *finding = cv_vec_add(audit->arena, &audit->result->findings);
	va_list args;

	va_start(args, format);
	finding->message = cv_arena_vprintf(audit->arena, format, args);
	va_end(args);
	finding->rule = cv_rule_policy_violation.id;
	finding->severity = CV_ERROR;
	finding->path = path;
	finding->subject = found ? cv_arena_printf(audit->arena, "%s %s", key, found) : key;
	return finding;
}

static const char *key_for(const struct cv_policy_arch *wanted)
{
	return wanted->kind == CV_CODE_PTX ? "require_ptx" : "require_sm";
}

static const struct cv_record *record_of(const struct audit *audit, const struct cv_file *file)
{
	return cv_assessment_record(&audit->overview->assessment, file);
}

static const char *gencode(struct cv_arena *arena, const struct cv_policy_arch *arch)
{
	return cv_arena_printf(arena, "-gencode arch=%s,code=%s", cv_arch_name(arena, arch->arch, CV_CODE_PTX),
			       cv_arch_name(arena, arch->arch, arch->kind));
}

/* Native code with a suffix is native code for that SM. PTX with one is no stand-in: it serves no later GPU. */
static bool is_code_for(const struct cv_policy_arch *wanted, enum cv_code_kind kind, struct cv_arch arch)
{
	return kind == wanted->kind && arch.sm == wanted->arch.sm &&
	       (arch.suffix == wanted->arch.suffix || (!wanted->arch.suffix && kind == CV_CODE_SASS));
}

static bool tally_has(const cv_tally *tally, const struct cv_policy_arch *wanted)
{
	cv_vec_each(row, tally) {
		if (is_code_for(wanted, row->kind, row->arch))
			return true;
	}
	return false;
}

static const char *tally_text(struct cv_arena *arena, const cv_tally *tally)
{
	cv_strings names = { 0 };

	cv_vec_each(row, tally)
		cv_vec_push(arena, &names, cv_arch_name(arena, row->arch, row->kind));
	return cv_strings_join(arena, &names, " ");
}

/** Whether @cover is what @wanted is there for: native code on its GPU, or any code on the GPUs to come. */
static bool falls_short(const struct cv_policy_arch *wanted, enum cv_cover cover)
{
	return cover >= CV_COVER_NONE && cover < (wanted->kind == CV_CODE_SASS ? CV_COVER_NATIVE : CV_COVER_JIT);
}

/** The build has @wanted somewhere. Reports the files that were left out of it. */
static void require_throughout(const struct audit *audit, const struct cv_build *build,
			       const struct cv_policy_arch *wanted)
{
	struct cv_gpu gpu = wanted->kind == CV_CODE_SASS ? (struct cv_gpu){ .sm = wanted->arch.sm } : CV_GPU_FUTURE;
	const char *name = cv_arch_name(audit->arena, wanted->arch, wanted->kind);

	/* Code with a suffix is a specialisation, which only some kernels have. */
	if (wanted->arch.suffix)
		return;

	struct cv_service service = cv_overview_service(audit->overview, audit->arena, gpu);

	cv_vec_each(item, &build->files) {
		const struct cv_file *file = *item;
		cv_strings mangled = { 0 };

		if (!falls_short(wanted, service.files[file->index].effect))
			continue;

		struct cv_judgement judgement = cv_judgement_of(audit->arena, file, gpu);
		enum cv_outcome enough = wanted->kind == CV_CODE_SASS ? CV_RUNS_NATIVE : CV_RUNS_BY_JIT;

		cv_vec_each(judged, &judgement.units) {
			if (judged->choice.outcome <= enough || judged->vendored ||
			    (judged->specialised && !judged->widest))
				continue;
			cv_vec_each(kernel, &judged->unit->kernels)
				cv_vec_push(audit->arena, &mangled, *kernel);
		}

		cv_strings kernels = cv_demangle_kernels(audit->arena, &mangled);
		struct cv_finding *finding =
			report(audit, file->path, key_for(wanted), name, "the policy requires %s, but %s lack%s it",
			       name, kernels.count ? cv_text_list(audit->arena, &kernels, 3) : "this file",
			       kernels.count > 1 ? "" : "s");

		cv_finding_set_file(finding, file);
		finding->kernels = kernels;
		finding->fix = cv_arena_printf(audit->arena, "add %s", gencode(audit->arena, wanted));
	}
}

static void require_archs(const struct audit *audit, const struct cv_build *build, const cv_tally *tally)
{
	cv_vec_each(wanted, &audit->policy->required) {
		const char *name = cv_arch_name(audit->arena, wanted->arch, wanted->kind);

		if (tally_has(tally, wanted)) {
			require_throughout(audit, build, wanted);
			continue;
		}

		struct cv_finding *finding =
			report(audit, build->path, key_for(wanted), name, "the policy requires %s, but it has %s", name,
			       tally->count ? tally_text(audit->arena, tally) : "no GPU code");

		finding->undecided = !cv_inventory_complete(audit->inventory);
		finding->fix = cv_arena_printf(audit->arena, "add %s", gencode(audit->arena, wanted));
	}
}

static void forbid_archs(const struct audit *audit, const struct cv_file *file)
{
	cv_tally tally = { 0 };

	cv_tally_add_binary(&tally, audit->arena, file->binary, CV_TALLY_KERNELS_ONLY);
	cv_vec_each(row, &tally) {
		struct cv_policy_arch found = { row->arch, row->kind };
		bool forbidden = false;

		cv_vec_each(banned, &audit->policy->forbidden)
			forbidden |= is_code_for(banned, row->kind, row->arch);
		if (!forbidden)
			continue;

		const char *name = cv_arch_name(audit->arena, row->arch, row->kind);
		struct cv_finding *finding =
			report(audit, file->path, "forbid_sm", name, "has %s of %s, which the policy forbids",
			       cv_text_size(audit->arena, row->size), name);

		cv_finding_set_file(finding, file);
		finding->fix = cv_arena_printf(audit->arena, "remove %s", gencode(audit->arena, &found));
	}
}

static void cap_glibc(const struct audit *audit, const struct cv_file *file)
{
	cv_floors floors = cv_floors_of_file(audit->arena, file);
	const struct cv_floor *floor = cv_floors_find(&floors, "glibc");

	if (!floor || cv_version_compare(floor->version, audit->policy->max_glibc) <= 0)
		return;

	const char *needed = cv_version_text(audit->arena, floor->version);
	const char *most = cv_version_text(audit->arena, audit->policy->max_glibc);
	struct cv_finding *finding =
		report(audit, file->path, "max_glibc", needed, "needs glibc %s%s%s; the policy allows %s", needed,
		       floor->symbol ? " for " : "", floor->symbol ?: "", most);

	cv_finding_set_file(finding, file);
	finding->fix = cv_arena_printf(audit->arena, "build on a system with glibc %s or older", most);
}

static void raise_driver_floor(const struct audit *audit, struct cv_driver_floor *highest, uint16_t *on, uint16_t sm)
{
	struct cv_driver_floor floor =
		sm ? cv_overview_service(audit->overview, audit->arena, (struct cv_gpu){ .sm = sm }).floor :
		     audit->overview->floor;
	const struct cv_architecture *architecture = cv_facts_architecture(sm);

	/* No machine with this GPU has a driver from before it, so that much is not the build's doing. */
	if (architecture && cv_version_compare(floor.cuda, architecture->first_level) <= 0)
		return;
	if (cv_version_compare(floor.cuda, highest->cuda) > 0) {
		*highest = floor;
		*on = sm;
	}
}

/** On any GPU, and on those that the project names: where only PTX serves, its version sets the floor. */
static void cap_driver(const struct audit *audit)
{
	struct cv_arena *arena = audit->arena;
	struct cv_driver_floor floor = { 0 };
	uint16_t sm = 0;

	raise_driver_floor(audit, &floor, &sm, 0);
	cv_vec_each(target, &audit->result->targets)
		raise_driver_floor(audit, &floor, &sm, target->sm);
	cv_vec_each(wanted, &audit->policy->required)
		raise_driver_floor(audit, &floor, &sm, wanted->arch.sm);
	if (cv_version_compare(floor.cuda, audit->policy->max_cuda) <= 0)
		return;

	const char *needed = cv_version_text(arena, floor.cuda),
		   *most = cv_version_text(arena, audit->policy->max_cuda);
	struct cv_finding *finding =
		report(audit, floor.file ? floor.file->path : audit->inventory->inputs.items[0]->path, "max_driver",
		       needed, "needs a driver for CUDA %s%s (%s); the policy allows %s", needed,
		       sm ? cv_arena_printf(arena, " on sm_%u", sm) : "", floor.reason, audit->policy->max_driver);

	cv_finding_set_file(finding, floor.file);
	finding->fix = cv_arena_printf(arena, "build with CUDA %s or older", most);
}

/* Whether compressing the fatbins would make the build smaller. */
static bool has_plain_code(const struct cv_build *build)
{
	cv_vec_each(file, &build->files) {
		cv_vec_each(unit, &(*file)->binary->units) {
			cv_vec_each(entry, &unit->entries) {
				if (unit->form == CV_FORM_FATBIN && cv_unit_has_kernels(unit) &&
				    entry->compression == CV_COMPRESSION_NONE)
					return true;
			}
		}
	}
	return false;
}

static void cap_size(const struct audit *audit, const struct cv_build *build, const char *key, const char *what,
		     uint64_t size, uint64_t most)
{
	if (!most || size <= most)
		return;

	struct cv_finding *finding =
		report(audit, build->path, key, cv_arena_printf(audit->arena, "%" PRIu64, size),
		       "%s %s, which is %s over the policy's %s", what, cv_text_size(audit->arena, size),
		       cv_text_size(audit->arena, size - most), cv_text_size(audit->arena, most));

	finding->fix = cv_arena_printf(audit->arena, "drop architectures%s; cuvet scan shows the size of each",
				       has_plain_code(build) ? ", or compress with -Xfatbin=-compress-all" : "");
}

struct size {
	uint64_t bytes;
	bool is_partial; /* a saved report has the sizes of its inputs and binaries, and of no other file */
};

/* A package in a folder counts as its file, and a directory as the files in it. */
static struct size size_of(const struct audit *audit, const struct cv_build *build)
{
	struct size size = { build->input->size, false };
	const struct cv_volume *top = NULL;

	cv_vec_each(volume, &audit->inventory->volumes) {
		if (!top && (*volume)->input == build->input && !(*volume)->parent)
			top = *volume;
	}
	if (top && build->volume != top) {
		const struct cv_node *node = cv_map_get(&top->by_name, cv_text_after(build->path, top->prefix) ?: "");

		return (struct size){ node ? node->size : 0, !node || !node->size };
	}
	if (top && !size.bytes) {
		size.is_partial = !build->input->disk_path;
		cv_vec_each(node, &top->nodes)
			size.bytes += (*node)->size;
	}
	return size;
}

static void cap_build_size(const struct audit *audit, const struct cv_build *build)
{
	uint64_t most = audit->policy->max_size;
	struct size size = most ? size_of(audit, build) : (struct size){ 0 };

	cap_size(audit, build, "max_size", size.is_partial ? "is at least" : "is", size.bytes, most);
	if (size.bytes > most || !size.is_partial)
		return;

	struct cv_finding *finding =
		report(audit, build->path, "max_size", NULL, "its size is not known, and the policy allows %s",
		       cv_text_size(audit->arena, most));

	finding->undecided = true;
	finding->fix = "give the artifact itself as an input";
}

/** The kernels that stand for @build, by architecture. */
static cv_tally own_kernels(const struct audit *audit, const struct cv_build *build)
{
	cv_tally tally = { 0 };

	cv_vec_each(file, &build->files) {
		const struct cv_record *record = record_of(audit, *file);

		for (size_t i = 0; cv_record_has_own_code(record) && i < record->judgement->units.count; i++) {
			const struct cv_judged_unit *judged = &record->judgement->units.items[i];

			if (!judged->vendored)
				cv_tally_add_unit(&tally, audit->arena, judged->unit, 0);
		}
	}
	return tally;
}

static void audit_build(const struct audit *audit, const struct cv_build *build, bool others_have_code)
{
	const struct cv_policy *policy = audit->policy;
	cv_tally with_kernels = own_kernels(audit, build), all = { 0 };
	uint64_t code_size = 0;

	if (!with_kernels.count && policy->require_gpu_code) {
		struct cv_finding *finding = report(audit, build->path, "require_gpu_code", NULL,
						    "has no GPU code of its own, and the policy sets require_gpu_code");

		finding->undecided = !cv_inventory_complete(audit->inventory);
		finding->fix = "make sure that the build found nvcc: many fall back to the CPU without it";
	} else if (with_kernels.count || !others_have_code) {
		require_archs(audit, build, &with_kernels);
	}
	cv_vec_each(file, &build->files) {
		if (record_of(audit, *file)->judgement)
			cv_tally_add_binary(&all, audit->arena, (*file)->binary, 0);
	}
	cv_vec_each(row, &all)
		code_size += row->size;
	cap_build_size(audit, build);
	cap_size(audit, build, "max_gpu_code_size", "its GPU code is", code_size, policy->max_gpu_code_size);
}

void cv_policy_require(const struct cv_policy *policy, struct cv_arena *arena, const struct cv_overview *overview,
		       struct cv_check_result *result)
{
	const struct cv_inventory *inventory = overview->assessment.model.inventory;
	struct audit audit = { policy, arena, overview, inventory, result };
	bool any_code = false;

	cv_vec_each(file, &overview->gpu_files)
		any_code |= cv_record_has_own_code(record_of(&audit, *file));
	cv_vec_each(build, &overview->assessment.model.bundles.builds)
		audit_build(&audit, *build, any_code);
	cv_vec_each(file, &inventory->files) {
		if (cv_file_is_subject(*file) && policy->forbidden.count)
			forbid_archs(&audit, *file);
		if (cv_file_is_subject(*file) && cv_version_known(policy->max_glibc))
			cap_glibc(&audit, *file);
	}
	if (policy->max_driver)
		cap_driver(&audit);
}
