#include <string.h>

#include "formats/base/text.h"
#include "rules/checks/checks.h"
#include "rules/model/loader/erlang.h"

/* The first runtime with each minor of the NIF API, from the history in erl_nif.h. */
static const struct api_release {
	uint32_t minor;
	uint32_t erts_major;
	uint32_t erts_minor;
	unsigned otp;
} releases[] = {
	{ 11, 8, 0, 19 },  { 12, 9, 0, 20 },  { 13, 9, 1, 20 },	 { 14, 10, 0, 21 },
	{ 15, 10, 4, 22 }, { 16, 12, 0, 24 }, { 17, 14, 0, 26 },
};

static const struct api_release *release_of(struct cv_version api)
{
	for (size_t i = 0; i < CV_COUNT(releases) && api.part[0] == 2; i++) {
		if (releases[i].minor == api.part[1])
			return &releases[i];
	}
	return NULL;
}

/* For an API that is newer than the table, the NIF's own word counts. */
static struct cv_version first_erts(const struct cv_nif *nif)
{
	const struct api_release *release = release_of(nif->api);

	return release ? cv_version_of(release->erts_major, release->erts_minor) :
			 cv_version_parse(cv_text_after(nif->min_erts, "erts-"));
}

static void report(struct cv_check *check, const struct cv_file *file, const char *has)
{
	struct cv_arena *arena = check->arena;
	const struct cv_nif *nif = file->binary->host.nif;
	const struct api_release *release = release_of(nif->api);
	const char *api = cv_version_text(arena, nif->api);
	const char *otp = release ? cv_arena_printf(arena, "OTP %u", release->otp) : nif->min_erts ?: "a newer OTP";
	struct cv_finding *finding =
		cv_check_report(check, CV_ERROR, file, "was built for NIF API %s, which came in %s; %s", api, otp, has);

	finding->subject = cv_arena_printf(arena, "NIF %s", api);
	finding->predicts = cv_arena_printf(arena, "That '%s' NIF library needs %s or newer", nif->module ?: "...",
					    nif->min_erts ?: "a later erts");
	finding->fix = cv_arena_printf(arena, "run it on %s or later, or build it with the older OTP", otp);
}

static void check_nifs(struct cv_check *check)
{
	cv_erlang_runtimes runtimes = cv_erlang_runtimes_of(check->arena, check->inventory);

	cv_vec_each(each, &check->inventory->files) {
		const struct cv_file *file = *each;
		const struct cv_nif *nif = file->binary->host.nif;

		if (!nif || !cv_version_known(nif->api) || !cv_file_is_subject(file))
			continue;

		const struct cv_erlang_runtime *runtime = cv_erlang_runtime_for(&runtimes, file);
		const char *target_api = cv_version_text(check->arena, check->target->nif_api);

		if (runtime && cv_version_compare(first_erts(nif), runtime->erts) > 0)
			report(check, file,
			       cv_arena_printf(check->arena, "the runtime is %s%s", runtime->volume->prefix,
					       runtime->name));
		else if (!runtime && target_api && !file->volume->image &&
			 cv_version_compare(nif->api, check->target->nif_api) > 0)
			report(check, file, cv_arena_printf(check->arena, "the target has %s", target_api));
	}
}

const struct cv_rule cv_rule_nif_version = {
	.id = "nif-version",
	.summary = "a NIF needs a newer Erlang VM than the release or the target has",
	.explanation =
		"A NIF records the version of the NIF API that it was built with, and an older VM refuses it with bad_lib. "
		"The VM is the erts-* directory of the release, the image or the sysroot, or else the target's nif_api. A "
		"NIF that fills in its version at run time, as some in Rust do, is not judged. It is an error. Build the "
		"NIF with the oldest OTP that you support.",
	.symptom = "NIF library needs erts-14.0 or newer",
	.run = check_nifs,
};
