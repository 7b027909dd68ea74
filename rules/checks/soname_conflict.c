#include "formats/base/path.h"
#include "formats/base/text.h"
#include "rules/checks/checks.h"
#include "rules/checks/loader_words.h"

static const char *release_of(struct cv_arena *arena, const struct cv_fault *fault, const struct cv_file *file)
{
	return cv_version_text(arena, fault->world->libraries[file->index]->release);
}

/* "lib/libcublasLt.so.12 (12.4.5)" */
static const char *copy_text(struct cv_arena *arena, const struct cv_fault *fault, const struct cv_file *file)
{
	const char *release = release_of(arena, fault, file);

	return release ? cv_arena_printf(arena, "%s (%s)", file->path, release) : file->path;
}

static void report_copies(struct cv_check *check, const struct cv_fault *fault)
{
	struct cv_arena *arena = check->arena;
	const struct cv_import *lost = fault->import;
	const char *message = cv_arena_printf(
		arena, "would load %s, and %s would load %s; they differ, and the first to be loaded serves both",
		copy_text(arena, fault, cv_fault_provider(fault)->file), fault->other_user->path,
		copy_text(arena, fault, fault->other));
	struct cv_finding *finding = cv_explain_report(check, fault, fault->file, message);

	finding->subject = fault->name->text;
	finding->predicts = "a failure that depends on the order of imports";
	if (lost)
		finding->predicts = cv_explain_undefined(arena, lost);
	finding->fix = cv_arena_printf(arena, "keep one %s, new enough for both", fault->name->text);
}

static void report_parts(struct cv_check *check, const struct cv_fault *fault)
{
	struct cv_arena *arena = check->arena;
	const struct cv_library *part = cv_fault_provider(fault);
	const char *message =
		cv_arena_printf(arena, "is from %s %s, but is loaded with %s", part->row->title,
				release_of(arena, fault, fault->file), copy_text(arena, fault, fault->other));
	struct cv_finding *finding = cv_explain_report(check, fault, fault->file, message);

	finding->subject = part->row->family;
	finding->predicts = cv_text_equal(part->row->family, "cudnn") ?
				    "CUDNN_STATUS_SUBLIBRARY_VERSION_MISMATCH" :
				    "an undefined symbol, or a crash inside the library";
	finding->fix = cv_arena_printf(arena, "install every part of %s from one release, and remove the other",
				       part->row->title);
}

static void check_conflicts(struct cv_check *check)
{
	cv_vec_each(fault, cv_loading_faults(check->loading)) {
		if ((*fault)->kind == CV_FAULT_CONFLICT)
			report_copies(check, *fault);
		else if ((*fault)->kind == CV_FAULT_MIXTURE)
			report_parts(check, *fault);
	}
}

const struct cv_rule cv_rule_soname_conflict = {
	.id = "soname-conflict",
	.summary = "two different copies of a library compete, and the order of loading decides",
	.explanation =
		"A process holds one library for each SONAME, so of two files that each bring their own copy, the second "
		"gets the first one's. This warns when files that can share a process would find different copies of one "
		"of NVIDIA's libraries, or copies of any library of which one lacks a symbol that the other's user imports. "
		"It also warns when parts of cuDNN, cuBLAS or TensorRT that are loaded together come from different "
		"releases. Keep one copy.",
	.symptom = "CUDNN_STATUS_SUBLIBRARY_VERSION_MISMATCH",
	.run = check_conflicts,
};
