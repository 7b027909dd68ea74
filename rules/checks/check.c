#include "rules/checks/check.h"

#include <stdlib.h>

#include "rules/checks/assumption_words.h"
#include "rules/checks/doubt_words.h"
#include "rules/checks/jetson_words.h"
#include "rules/checks/package_states.h"
#include "rules/checks/start_words.h"

void cv_check_detail(const struct cv_check *check, struct cv_finding *finding, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	cv_vec_push(check->arena, &finding->details, cv_arena_vprintf(check->arena, format, args));
	va_end(args);
}

static const struct cv_rule *rule_of(enum cv_fault_kind kind)
{
	for (const struct cv_rule *const *rule = cv_rules; *rule; rule++) {
		for (size_t i = 0; i < CV_MOST_KINDS_OF_RULE; i++) {
			if ((*rule)->kinds[i] == kind)
				return *rule;
		}
	}
	abort();
}

static bool is_on_entry_path(const struct cv_assessment *assessment, const struct cv_file *file)
{
	const struct cv_file *root = cv_loading_root(assessment->loading, file);

	return root && cv_loading_root_kind(assessment->loading, root) == CV_ROOT_NAMED &&
	       !cv_text_equal(root->volume->kind, "file") && !cv_text_equal(root->volume->kind, "static-library");
}

static struct cv_finding finding_of(const struct cv_check *check, const struct cv_fault *fault)
{
	const struct cv_assessment *assessment = check->assessment;
	const struct cv_rule *rule = rule_of(fault->kind);
	const struct cv_file *file = fault->file;
	struct cv_grade grade = cv_grade_of(assessment, fault);
	struct cv_finding finding = {
		.rule = rule->id,
		.severity = grade.severity,
		.undecided = grade.undecided,
		.target = check->target->name,
		.path = file	    ? file->path :
			fault->path ?:
				      assessment->model.inventory->inputs.items[0]->path,
	};

	cv_finding_set_file(&finding, file);
	if (file) {
		finding.chain = cv_loading_chain(assessment->loading, check->arena, file);
		finding.stops_entry = grade.severity == CV_ERROR && is_on_entry_path(assessment, file);
	}
	cv_start_locate(check, fault, &finding);
	rule->describe(check, fault, &finding);
	cv_jetson_explain_release(check, fault, &finding);
	cv_doubt_explain(check, fault, grade, &finding);
	return finding;
}

/* The assessment without a target gives the faults that hold anywhere, and all others only where there is no target. */
static void check_target(struct cv_check_result *result, struct cv_arena *arena, struct cv_assessment *assessment,
			 cv_assumptions *assumptions)
{
	struct cv_check check = { arena, assessment, assessment->model.target };
	bool is_asked_for = check.target->name || !result->targets.count;

	cv_vec_each(fault, &assessment->model.faults) {
		if (cv_fault_holds_anywhere((*fault)->kind) ? !check.target->name : is_asked_for)
			cv_vec_push(arena, &result->findings, finding_of(&check, *fault));
	}
	if (is_asked_for)
		cv_package_states_add(result, arena, assessment);
	for (size_t i = 0; is_asked_for && i < assessment->model.assumptions.count; i++)
		cv_vec_push(arena, assumptions, assessment->model.assumptions.items[i]);
}

int cv_check_run(struct cv_check_result *result, struct cv_arena *arena, const struct cv_inventory *inventory,
		 const struct cv_settings *settings, struct cv_error *err)
{
	struct cv_assessment assessment;
	cv_assumptions assumptions = { 0 };

	CV_TRY(cv_assessment_init(&assessment, arena, inventory, NULL, settings, err));
	check_target(result, arena, &assessment, &assumptions);
	cv_start_summarize(result, arena, &assessment.model);
	cv_vec_each(file, &inventory->files) {
		result->binaries += cv_file_is_subject(*file);
		result->with_gpu_code +=
			cv_file_is_subject(*file) && cv_assessment_record(&assessment, *file)->judgement;
	}
	cv_vec_each(target, &result->targets) {
		CV_TRY(cv_assessment_init(&assessment, arena, inventory, target, settings, err));
		check_target(result, arena, &assessment, &assumptions);
	}
	result->prove = settings->prove;
	result->has_advisories = settings->advisories != NULL;
	result->assumptions = cv_assumption_sentences(arena, &assumptions);
	return 0;
}
