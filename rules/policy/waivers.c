/* Applies a policy's severities and waivers to findings. */
#include <fnmatch.h>
#include <string.h>

#include "formats/base/path.h"
#include "formats/base/text.h"
#include "rules/checks/checks.h"
#include "rules/diff/pairing.h"
#include "rules/policy/policy.h"

/** The name that findings use for the target that a waiver spells as @text. */
static const char *target_name(struct cv_arena *arena, const char *text)
{
	struct cv_target target = { 0 };
	struct cv_error ignored;
	struct cv_arch arch;

	if (text && cv_arch_parse(text, &arch, NULL))
		return cv_arena_printf(arena, "sm_%u", arch.sm);
	return text && strchr(text, ':') && cv_target_from_name(&target, arena, text, &ignored) == 0 ? target.name :
												       text;
}

/** A GPU without a driver stands for that GPU with any. */
static bool target_matches(const char *name, const char *glob)
{
	const char *rest = cv_text_after(name, glob);

	return name && ((rest && *rest == ':') || fnmatch(glob, name, 0) == 0);
}

/* A waiver for "tests" must not cover everything because the machine keeps its checkouts under /home/tests. */
static bool path_matches(const cv_strings *inputs, const char *path, const char *glob)
{
	CV_AUTO(arena) struct cv_arena scratch = { 0 };
	const char *tail = cv_pairing_from_input(inputs, path);

	if (path[0] != '/' || glob[0] == '/' || cv_path_matches(tail, glob))
		return cv_path_matches(path, glob);
	return cv_path_matches(path, glob) &&
	       !cv_path_matches(cv_arena_printf(&scratch, "%.*s-", (int)(tail - path), path), glob);
}

static bool matches(const struct cv_waiver *waiver, const char *target, const cv_strings *inputs,
		    const struct cv_finding *finding)
{
	return cv_text_equal(waiver->rule, finding->rule) && (!target || target_matches(finding->target, target)) &&
	       (!waiver->subject || (finding->subject && fnmatch(waiver->subject, finding->subject, 0) == 0)) &&
	       (!waiver->path || (finding->path && path_matches(inputs, finding->path, waiver->path)));
}

/** Returns whether @waiver matched, even if only findings that another had waived already. */
static bool apply(const struct cv_waiver *waiver, const char *target, const cv_strings *inputs,
		  struct cv_check_result *result)
{
	bool used = false;

	cv_vec_each(finding, &result->findings) {
		if (!matches(waiver, target, inputs, finding))
			continue;
		finding->waived = finding->waived ?: waiver->reason;
		used = true;
	}
	return used;
}

static bool is_checked(const struct cv_check_result *result, const char *target)
{
	cv_vec_each(checked, &result->targets) {
		if (target_matches(checked->name, target))
			return true;
	}
	return false;
}

static void report_unused(const struct cv_policy *policy, struct cv_arena *arena, const struct cv_waiver *waiver,
			  struct cv_check_result *result)
{
	const char *scope = cv_arena_printf(arena, "%s%s%s%s%s%s%s", waiver->rule, waiver->subject ? " of " : "",
					    waiver->subject ?: "", waiver->path ? " in " : "", waiver->path ?: "",
					    waiver->target ? " on " : "", waiver->target ?: "");
	struct cv_finding *finding = cv_vec_add(arena, &result->findings);

	finding->rule = cv_rule_unused_waiver.id;
	finding->severity = CV_WARNING;
	finding->path = policy->path;
	finding->subject = scope;
	finding->message =
		cv_arena_printf(arena, "the waiver on line %u, for %s, matches no finding", waiver->line, scope);
	finding->fix = "remove it, or correct it if the fault is still there";
}

void cv_policy_waive(const struct cv_policy *policy, struct cv_arena *arena, const struct cv_inventory *inventory,
		     struct cv_check_result *result)
{
	cv_strings inputs = cv_pairing_inputs(arena, inventory);
	bool complete = cv_inventory_complete(inventory);

	cv_vec_each(waiver, &policy->waivers) {
		const char *target = target_name(arena, waiver->target);

		if (cv_text_equal(waiver->rule, cv_rule_unused_waiver.id) || apply(waiver, target, &inputs, result))
			continue;
		if (waiver->line && complete && (!target || is_checked(result, target)))
			report_unused(policy, arena, waiver, result);
	}
	cv_vec_each(waiver, &policy->waivers) {
		if (cv_text_equal(waiver->rule, cv_rule_unused_waiver.id))
			apply(waiver, NULL, &inputs, result);
	}
	cv_vec_each(finding, &result->findings) {
		cv_vec_each(setting, &policy->severities) {
			if (cv_text_equal(setting->rule, finding->rule))
				finding->severity = setting->severity;
		}
	}
}
