/* Reads a policy file, as docs/schema/policy.schema.json describes it, and the values of --ignore. */
#include <inttypes.h>
#include <string.h>

#include "formats/base/pattern.h"
#include "formats/base/text.h"
#include "formats/package/csaf.h"
#include "rules/checks/check.h"
#include "rules/policy/policy.h"

#define POLICY_VERSION 1

static const char *const policy_keys[] = {
	"schema_version", "targets",	 "sm",	      "strict",	    "no_jit",	 "prove",    "require_gpu_code",
	"require_sm",	  "require_ptx", "forbid_sm", "max_driver", "max_glibc", "max_size", "max_gpu_code_size",
	"min_score",	  "severities",	 "waivers",   "$schema",    NULL,
};
static const char *const waiver_keys[] = { "rule", "path", "target", "subject", "reason", NULL };

/** All ids, with a NULL after the last. */
static cv_strings rule_ids(struct cv_arena *arena)
{
	cv_strings ids = { 0 };

	for (const struct cv_rule *const *rule = cv_rules; *rule; rule++)
		cv_vec_push(arena, &ids, (*rule)->id);
	cv_vec_push(arena, &ids, NULL);
	ids.count--;
	return ids;
}

static int read_version(const struct cv_config *top, struct cv_error *err)
{
	const struct cv_config *value = cv_config_get(top, "schema_version");
	uint64_t version = POLICY_VERSION;

	CV_TRY(cv_config_number(value, &version, err));
	if (version != POLICY_VERSION)
		return cv_config_refuse(value, err, "this cuvet reads version %d of policies, not %" PRIu64,
					POLICY_VERSION, version);
	return 0;
}

static int read_targets(struct cv_policy *policy, struct cv_arena *arena, const struct cv_config *top,
			struct cv_error *err)
{
	cv_config_items lists = cv_config_list(arena, cv_config_get(top, "sm"));
	cv_strings names = { 0 }, sms = { 0 };

	CV_TRY(cv_config_strings(arena, cv_config_get(top, "targets"), &names, err));
	policy->targets = cv_config_list(arena, cv_config_get(top, "targets"));
	CV_TRY(cv_config_strings(arena, cv_config_get(top, "sm"), &sms, err));
	cv_vec_each(list, &lists) {
		cv_targets trial = { 0 };
		struct cv_error why;

		if (cv_targets_add_parts(&trial, arena, &(struct cv_target_parts){ .sm = (*list)->text }, &why) < 0)
			return cv_config_refuse(*list, err, "%s", cv_text_after(why.message, "--sm: ") ?: why.message);
	}
	policy->sm = sms.count ? cv_strings_join(arena, &sms, ";") : NULL;
	return 0;
}

static void add_arch(cv_policy_archs *archs, struct cv_arena *arena, struct cv_arch arch, enum cv_code_kind kind)
{
	cv_vec_each(other, archs) {
		if (other->kind == kind && cv_arch_compare(other->arch, arch) == 0)
			return;
	}
	cv_vec_push(arena, archs, ((struct cv_policy_arch){ arch, kind }));
}

/** Adds what @word names: "9.0", "sm_90a", "90-real", "9.0+PTX", "compute_90". A bare number is of kind @bare. */
static int read_arch(cv_policy_archs *archs, struct cv_arena *arena, const struct cv_config *value, const char *word,
		     enum cv_code_kind bare, struct cv_error *err)
{
	CV_PATTERN(ending, "(\\+ptx|-virtual|-real)$");
	enum cv_code_kind kind = CV_CODE_SASS;
	struct cv_target trial = { 0 };
	struct cv_error why;
	struct cv_arch arch;

	if (!cv_arch_parse(cv_pattern_replace(&ending, arena, word, ""), &arch, &kind))
		return cv_config_refuse(value, err, "'%s' is no architecture; write 8.0, 9.0a, sm_87 or 12.0+PTX",
					word);
	if (cv_target_set_sm(&trial, arena, arch.sm, &why) < 0)
		return cv_config_refuse(value, err, "%s", why.message);
	if (cv_text_ends(word, "-virtual"))
		kind = CV_CODE_PTX;
	add_arch(archs, arena, arch, kind == CV_CODE_SASS ? bare : kind);
	if (cv_text_ends(word, "+ptx"))
		add_arch(archs, arena, arch, CV_CODE_PTX);
	return 0;
}

static int read_archs(cv_policy_archs *archs, struct cv_arena *arena, const struct cv_config *value,
		      enum cv_code_kind bare, struct cv_error *err)
{
	cv_config_items items = cv_config_list(arena, value);

	cv_vec_each(item, &items) {
		const char *text = "";

		CV_TRY(cv_config_text(*item, &text, err));

		cv_strings words = cv_strings_split(arena, cv_text_lower(arena, text), ";, \t");

		/* An empty string is what a template leaves of an unset variable. */
		if (!words.count)
			return cv_config_expected(*item, "an architecture", err);
		cv_vec_each(word, &words)
			CV_TRY(read_arch(archs, arena, *item, *word, bare, err));
	}
	return 0;
}

/** Bytes, or a number with at most three decimals and a unit: "100 MB", "1.5GiB". */
static int read_size(struct cv_arena *arena, const struct cv_config *value, uint64_t *out, struct cv_error *err)
{
	CV_PATTERN(size, "^(\\d+)(?:\\.(\\d{1,3}))?(?: |\\xc2\\xa0)*(?:b|([kmgt])(i?)b?)?$");
	static const char units[] = "kmgt";
	uint64_t thousandths = 0, unit = 1;
	cv_strings groups;

	if (!value)
		return 0;
	if (!cv_pattern_match(&size, arena, cv_text_lower(arena, value->text ?: ""), &groups))
		return cv_config_expected(value, "a size such as \"100 MB\" or \"1.5 GiB\"", err);
	while (groups.count <= 4)
		cv_vec_push(arena, &groups, NULL);

	const char *decimals = cv_arena_printf(arena, "%s000", groups.items[2] ?: "");
	const char *digits = cv_arena_printf(arena, "%s%.3s", groups.items[1], decimals);

	for (const char *at = units; groups.items[3] && at <= strchr(units, *groups.items[3]); at++)
		unit *= cv_text_equal(groups.items[4], "i") ? 1024 : 1000;
	if (!cv_text_number(&digits, &thousandths) || __builtin_mul_overflow(thousandths, unit, &thousandths) ||
	    thousandths < 1000)
		return cv_config_expected(value, "a size from 1 byte to 1000 TB", err);
	*out = thousandths / 1000;
	return 0;
}

static int read_ceilings(struct cv_policy *policy, struct cv_arena *arena, const struct cv_config *top,
			 struct cv_error *err)
{
	const struct cv_config *driver = cv_config_get(top, "max_driver"), *glibc = cv_config_get(top, "max_glibc");
	struct cv_target trial = { 0 };
	struct cv_error why;

	CV_TRY(cv_config_text(driver, &policy->max_driver, err));
	if (driver && cv_target_set_driver(&trial, arena, policy->max_driver, &why) < 0)
		return cv_config_refuse(driver, err, "%s", why.message);
	policy->max_cuda = trial.cuda;
	CV_TRY(cv_config_version(glibc, &policy->max_glibc, err));
	if (glibc && (policy->max_glibc.count < 2 || policy->max_glibc.part[0] != 2))
		return cv_config_expected(glibc, "a version of glibc such as 2.28", err);
	CV_TRY(read_size(arena, cv_config_get(top, "max_size"), &policy->max_size, err));
	return read_size(arena, cv_config_get(top, "max_gpu_code_size"), &policy->max_gpu_code_size, err);
}

static int read_severities(struct cv_policy *policy, struct cv_arena *arena, const struct cv_config *object,
			   struct cv_error *err)
{
	const char *names[CV_SEVERITIES + 1] = { NULL };

	if (!object)
		return 0;
	memcpy(names, cv_severity_names, sizeof(cv_severity_names));
	CV_TRY(cv_config_object(object, rule_ids(arena).items, err));
	cv_vec_each(member, &object->items) {
		size_t severity = 0;

		CV_TRY(cv_config_choice(*member, names, &severity, err));
		cv_vec_push(arena, &policy->severities,
			    ((struct cv_rule_severity){ (*member)->key, (enum cv_severity)severity }));
	}
	return 0;
}

/** Like cv_config_text, but blank text is refused: as a path it would match everything, and it is no reason. */
static int read_filled(const struct cv_config *value, const char **out, struct cv_error *err)
{
	CV_TRY(cv_config_text(value, out, err));
	if (value && !value->text[strspn(value->text, " \t\r\n")])
		return cv_config_refuse(value, err, "must not be empty");
	return 0;
}

static int read_waiver(struct cv_policy *policy, struct cv_arena *arena, const struct cv_config *object,
		       const cv_strings *ids, struct cv_error *err)
{
	struct cv_waiver waiver = { .line = object->place.line };
	const struct cv_config *value;
	size_t rule = 0;

	CV_TRY(cv_config_object(object, waiver_keys, err));
	CV_TRY(cv_config_require(object, "rule", &value, err));
	CV_TRY(cv_config_choice(value, ids->items, &rule, err));
	waiver.rule = ids->items[rule];
	CV_TRY(cv_config_require(object, "reason", &value, err));
	CV_TRY(read_filled(value, &waiver.reason, err));
	CV_TRY(read_filled(cv_config_get(object, "path"), &waiver.path, err));
	CV_TRY(read_filled(cv_config_get(object, "target"), &waiver.target, err));
	CV_TRY(read_filled(cv_config_get(object, "subject"), &waiver.subject, err));
	cv_vec_push(arena, &policy->waivers, waiver);
	return 0;
}

static int read_policy(struct cv_policy *policy, struct cv_arena *arena, struct cv_slice text, struct cv_error *err)
{
	cv_strings ids = rule_ids(arena);
	const struct cv_config *top;

	CV_TRY(cv_config_parse(arena, text, &top, err));
	/* The version comes first: a later one has keys that this one does not know. */
	CV_TRY(read_version(top, err));
	CV_TRY(cv_config_object(top, policy_keys, err));
	CV_TRY(read_targets(policy, arena, top, err));
	CV_TRY(cv_config_bool(cv_config_get(top, "strict"), &policy->strict, err));
	CV_TRY(cv_config_bool(cv_config_get(top, "no_jit"), &policy->no_jit, err));
	CV_TRY(cv_config_bool(cv_config_get(top, "prove"), &policy->prove, err));
	CV_TRY(cv_config_bool(cv_config_get(top, "require_gpu_code"), &policy->require_gpu_code, err));
	CV_TRY(read_archs(&policy->required, arena, cv_config_get(top, "require_sm"), CV_CODE_SASS, err));
	CV_TRY(read_archs(&policy->required, arena, cv_config_get(top, "require_ptx"), CV_CODE_PTX, err));
	CV_TRY(read_archs(&policy->forbidden, arena, cv_config_get(top, "forbid_sm"), CV_CODE_SASS, err));
	cv_vec_each(banned, &policy->forbidden) {
		cv_vec_each(wanted, &policy->required) {
			if (banned->kind == wanted->kind && cv_arch_compare(banned->arch, wanted->arch) == 0)
				return cv_config_refuse(cv_config_get(top, "forbid_sm"), err, "%s is also required",
							cv_arch_name(arena, banned->arch, banned->kind));
		}
	}
	CV_TRY(read_ceilings(policy, arena, top, err));
	CV_TRY(cv_csaf_score(cv_config_get(top, "min_score"), &policy->min_score, err));
	CV_TRY(read_severities(policy, arena, cv_config_get(top, "severities"), err));

	cv_config_items waivers = cv_config_list(arena, cv_config_get(top, "waivers"));

	cv_vec_each(waiver, &waivers)
		CV_TRY(read_waiver(policy, arena, *waiver, &ids, err));
	return 0;
}

int cv_policy_read(struct cv_policy *policy, struct cv_arena *arena, const char *path, struct cv_slice text,
		   struct cv_error *err)
{
	policy->path = path;
	return read_policy(policy, arena, text, err) < 0 ? cv_error_prefix(err, "%s", path) : 0;
}

int cv_policy_add_ignore(struct cv_policy *policy, struct cv_arena *arena, const char *text, struct cv_error *err)
{
	const char *colon = strchr(text, ':');
	const char *id = colon ? cv_arena_copy(arena, text, (size_t)(colon - text)) : text;
	cv_strings ids = rule_ids(arena);

	if (!cv_rule_find(id))
		return cv_error_set(err, CV_EUSAGE, "--ignore: no rule '%s' (cuvet rules lists them)%s", id,
				    cv_text_suggest(arena, id, &ids));
	if (colon && !colon[1])
		return cv_error_set(err, CV_EUSAGE, "--ignore: '%s' has no path after the colon", text);

	struct cv_waiver *waiver = cv_vec_add(arena, &policy->waivers);

	waiver->rule = id;
	waiver->path = colon ? colon + 1 : NULL;
	waiver->reason = cv_arena_printf(arena, "--ignore %s", text);
	return 0;
}
