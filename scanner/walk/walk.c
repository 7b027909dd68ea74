#include "scanner/walk/walk.h"

#include "formats/base/alloc.h"
#include "scanner/walk/visit.h"

static bool is_known(const struct cv_content *content)
{
	return content->container || content->binary || content->damage.count;
}

static void walk_input(void *context, size_t index, struct cv_worker *worker)
{
	struct cv_input_walk *walk = (struct cv_input_walk *)context + index;
	struct cv_walk_input *input = walk->input;
	struct cv_visit visit = {
		.walk = walk,
		.worker = worker,
		.budget = &walk->budget,
		.content = cv_arena_new(&worker->arena, struct cv_content),
		.path = input->path,
		.weight = 1,
	};
	struct cv_error err;

	input->content = visit.content;
	if (input->stream)
		cv_visit_stream(&visit, input->stream);
	else
		cv_visit_disk(&visit);
	if (!cv_visit_confirm_hits(&visit) && !input->stream && !walk->failed) {
		walk->distrusts_ids = true;
		cv_budget_init(&walk->budget, NULL, walk->options->limits, 0);
		*visit.content = (struct cv_content){ 0 };
		cv_visit_disk(&visit);
	}
	cv_visit_settle(&visit);
	if (!is_known(visit.content)) {
		cv_error_format(&err, CV_EUSAGE,
				"%s of no known kind: expected an archive, a package, an image, a binary or GPU code",
				visit.content->size ? "is" : "is empty, and so");
		cv_visit_fail(&visit, &err);
	}
}

int cv_walk(struct cv_arena *arena, struct cv_walk_input *inputs, size_t count, const struct cv_walk_options *options,
	    struct cv_error *err)
{
	CV_AUTO(alloc) struct cv_input_walk *walks = cv_alloc(count, sizeof(*walks));
	struct cv_batch batch = { .run = walk_input, .context = walks, .count = count };
	struct cv_meter meter = { .report = options->progress };
	struct cv_pool pool;

	for (size_t i = 0; i < count; i++) {
		walks[i].options = options;
		walks[i].input = &inputs[i];
		walks[i].meter = &meter;
		cv_budget_init(&walks[i].budget, NULL, options->limits, 0);
	}
	cv_pool_init(&pool, options->jobs);
	cv_pool_run(&pool.workers[0], &batch);
	cv_pool_deinit(&pool, arena);
	for (size_t i = 0; i < count; i++) {
		if (walks[i].failed) {
			*err = walks[i].failure;
			return CV_MIN(err->code, -1);
		}
	}
	return 0;
}
