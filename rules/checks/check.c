#include "rules/checks/check.h"

#include "formats/base/path.h"
#include "formats/base/text.h"
#include "rules/assess/optional.h"
#include "rules/component/vendor.h"
#include "rules/gpu/survey.h"

#define NAMES_SHOWN 3

struct cv_finding *cv_check_report(struct cv_check *check, enum cv_severity severity, const struct cv_file *file,
				   const char *format, ...)
{
	struct cv_finding *finding = cv_vec_add(check->arena, &check->result->findings);
	va_list args;

	va_start(args, format);
	finding->message = cv_arena_vprintf(check->arena, format, args);
	va_end(args);
	finding->rule = check->rule->id;
	finding->severity = severity;
	finding->target = check->target->name;
	if (!file)
		return finding;
	finding->file = file;
	finding->path = file->path;
	finding->chain = cv_loading_chain(check->loading, check->arena, file);
	if (severity == CV_ERROR && !cv_loading_reaches(check->loading, file))
		finding->severity = CV_WARNING;
	return finding;
}

/* The CPU of the C library in the --sysroot. NULL when there is none, or one for each of several CPUs. */
static const char *machine_of_sysroot(const struct cv_inventory *inventory)
{
	const char *machine = NULL;

	cv_vec_each(file, &inventory->files) {
		const struct cv_host *host = &(*file)->binary->host;

		if ((*file)->volume->input->role != CV_ROLE_SYSROOT || !cv_text_equal(host->soname, "libc.so.6"))
			continue;
		if (machine && !cv_text_equal(machine, host->machine))
			return NULL;
		machine = host->machine;
	}
	return machine;
}

enum { RUN_FOR_ANY_TARGET = 1, RUN_FOR_THIS_TARGET = 2 };

static int run_rules(struct cv_check check, const struct cv_target *given, unsigned which, struct cv_error *err)
{
	CV_AUTO(arena) struct cv_arena scratch = { 0 };
	struct cv_target *target = cv_arena_new(check.arena, struct cv_target);
	size_t first = check.result->findings.count;

	*target = *given;
	target->machine = given->machine ?: machine_of_sysroot(check.inventory);
	check.target = target;
	CV_TRY(cv_loading_build(check.arena, check.inventory, target, &check.settings->load, &check.loading, err));

	struct cv_survey survey = cv_survey_of(&scratch, check.inventory, target, check.loading);

	check.survey = &survey;
	for (const struct cv_rule *const *rule = cv_rules; *rule; rule++) {
		check.rule = *rule;
		if (check.rule->run && (which & (check.rule->any_target ? RUN_FOR_ANY_TARGET : RUN_FOR_THIS_TARGET)))
			check.rule->run(&check);
	}
	cv_optional_excuse(&check, first);
	if (which & RUN_FOR_THIS_TARGET) {
		cv_strings assumptions = cv_loading_assumptions(check.loading, check.arena);

		cv_vec_each(assumption, &assumptions)
			cv_vec_push(check.arena, &check.result->assumptions, *assumption);
	}
	return 0;
}

/* A pass says nothing of kernels that do not exist yet. NVIDIA's libraries make theirs for the GPU that they find. */
static void note_runtime_compilers(const struct cv_check *check)
{
	cv_strings names = { 0 };
	cv_strings compilers = { 0 };

	cv_vec_each(file, &check->inventory->files) {
		const char *compiler = cv_file_is_subject(*file) ? cv_coverage_runtime_compiler(*file) : NULL;

		if (!compiler || cv_vendor_is_nvidia(*file))
			continue;
		cv_vec_push(check->arena, &names, cv_path_base((*file)->path));
		cv_vec_push(check->arena, &compilers, compiler);
	}
	/* A package that brings its own assembler, and is not the toolkit, means to run it. */
	cv_vec_each(component, &check->inventory->components) {
		const struct cv_package *package = component->file->package;

		if (!cv_text_equal(component->name, "ptxas") || !cv_file_is_subject(component->file) || !package ||
		    !cv_text_equal(package->type, "pypi") || cv_text_starts(package->name, "nvidia"))
			continue;
		cv_vec_push(check->arena, &names, package->name);
		cv_vec_push(check->arena, &compilers, component->name);
	}
	cv_strings_sort_unique(&names);
	cv_strings_sort_unique(&compilers);
	if (names.count)
		cv_vec_push(check->arena, &check->result->assumptions,
			    cv_arena_printf(
				    check->arena, "%s compile%s GPU code at run time with %s; that code is not judged",
				    cv_text_list(check->arena, &names, NAMES_SHOWN), names.count == 1 ? "s" : "",
				    cv_strings_join(check->arena, &compilers, " or ")));
}

int cv_check_run(struct cv_check_result *result, struct cv_arena *arena, const struct cv_inventory *inventory,
		 const struct cv_check_settings *settings, struct cv_error *err)
{
	static const struct cv_target no_target;
	struct cv_check check = { .arena = arena, .inventory = inventory, .settings = settings, .result = result };

	CV_TRY(run_rules(check, &no_target, RUN_FOR_ANY_TARGET | (result->targets.count ? 0 : RUN_FOR_THIS_TARGET),
			 err));
	cv_vec_each(target, &result->targets)
		CV_TRY(run_rules(check, target, RUN_FOR_THIS_TARGET, err));
	if (result->targets.count)
		note_runtime_compilers(&check);
	cv_strings_sort_unique(&result->assumptions);
	return 0;
}
