#include "rules/assess/coverage.h"

#include "formats/base/text.h"
#include "rules/assess/optional.h"
#include "rules/gpu/survey.h"

const char *const cv_cover_names[CV_COVERS] = { "-", "unknown", "none", "partial", "jit", "native" };

enum cv_cover cv_coverage_of_unit(const struct cv_binary *binary, const struct cv_unit *unit, struct cv_gpu gpu)
{
	struct cv_chooser chooser = { .binary = binary, .gpu = gpu };

	switch (cv_chooser_choose(&chooser, unit).outcome) {
	case CV_RUNS_NATIVE:
		return CV_COVER_NATIVE;
	case CV_RUNS_BY_JIT:
		return CV_COVER_JIT;
	case CV_UNDECIDED:
		return CV_COVER_UNKNOWN;
	default:
		return CV_COVER_NONE;
	}
}

enum cv_cover cv_coverage_of_file(const struct cv_file *file, struct cv_gpu gpu)
{
	CV_AUTO(arena) struct cv_arena scratch = { 0 };
	struct cv_judgement judgement = cv_judgement_of(&scratch, file, gpu);

	return cv_judgement_cover(&judgement);
}

/* A certain failure is worse than an open question, as in a verdict. */
static int merit(enum cv_cover cover)
{
	return cover == CV_COVER_NONE ? -1 : (int)cover;
}

/* Only a library, or a file that was named, is sure to be loaded. */
static enum cv_cover weigh(const struct cv_judgement *judgement, enum cv_cover cover)
{
	const struct cv_file *file = judgement->file;
	bool required = file->binary->host.type == CV_HOST_LIBRARY || cv_text_equal(file->volume->kind, "file");

	if (cover != CV_COVER_NONE || (required && !judgement->stand_in))
		return cover;
	return judgement->nvidia && !required ? CV_COVER_NATIVE : CV_COVER_PARTIAL;
}

enum cv_cover cv_coverage_of_inventory(const struct cv_inventory *inventory, struct cv_gpu gpu)
{
	CV_AUTO(arena) struct cv_arena scratch = { 0 };
	struct cv_target target = { .sm = gpu.sm,
				    .cuda = gpu.cuda,
				    .cubin_rule = gpu.cubin_rule,
				    .ptx_isa = gpu.ptx_isa,
				    .cuda_at_least = gpu.cuda_at_least };
	struct cv_survey survey = cv_survey_of(&scratch, inventory, &target, NULL);
	CV_VEC(enum cv_cover *) parts = { 0 };
	struct cv_map alternatives = { 0 };
	enum cv_cover worst = survey.judgements.count ? CV_COVER_NATIVE : CV_COVER_NOT_JUDGED;

	cv_vec_each(judgement, &survey.judgements) {
		const char *key = cv_optional_key(&scratch, (*judgement)->file);
		enum cv_cover cover = weigh(*judgement, cv_judgement_cover(*judgement));
		enum cv_cover *part = key ? cv_map_get(&alternatives, key) : NULL;

		if ((*judgement)->feature && (*judgement)->stand_in)
			continue;
		if ((*judgement)->last_hope)
			return CV_COVER_NONE;
		if (!part) {
			part = cv_arena_new(&scratch, enum cv_cover);
			*part = cover;
			cv_vec_push(&scratch, &parts, part);
		}
		if (key)
			cv_map_put(&alternatives, &scratch, key, part);
		if (merit(cover) > merit(*part))
			*part = cover;
	}
	cv_vec_each(part, &parts)
		worst = merit(**part) < merit(worst) ? **part : worst;
	return worst;
}

cv_generations cv_coverage_generations(struct cv_arena *arena)
{
	const struct cv_facts *facts = cv_facts();
	cv_generations generations = { 0 };

	cv_vec_each(row, &facts->architectures) {
		if (row->examples)
			cv_vec_push(arena, &generations,
				    ((struct cv_generation){ row->sm, row->family, row->examples, row->tegra }));
	}
	return generations;
}

static const struct compiler {
	const char *name;
	const char *library;
	const char *function;
	const char *kernel;
} compilers[] = {
#include "rules/data/runtime_compilers.inc"
};

static bool starts_like(const char *text, const char *sign)
{
	return sign && cv_text_starts(text, sign);
}

static bool uses(const struct cv_binary *binary, const struct compiler *compiler)
{
	bool used = false;

	cv_vec_each(import, &binary->host.imports)
		used |= starts_like(import->name, compiler->function);
	cv_vec_each(need, &binary->host.needs)
		used |= starts_like(need->soname, compiler->library);
	cv_vec_each(name, &binary->host.may_load)
		used |= starts_like(*name, compiler->library);
	cv_vec_each(unit, &binary->units)
		used |= unit->kernels.count && starts_like(unit->kernels.items[0], compiler->kernel);
	return used && !starts_like(binary->host.soname, compiler->library);
}

const char *cv_coverage_runtime_compiler(const struct cv_file *file)
{
	for (size_t i = 0; i < CV_COUNT(compilers); i++) {
		if (uses(file->binary, &compilers[i]))
			return compilers[i].name;
	}
	return NULL;
}
