#include "rules/model/loader/launches.h"

#include "rules/model/start/images.h"

/* Real scripts use two or three search paths. Beyond this many, a launch gets the directories of all. */
#define MOST_WORLDS 16

static const struct cv_user *user_of(const struct cv_launch *launch)
{
	return launch && launch->user.uid ? &launch->user : NULL;
}

void cv_launches_prepare(struct cv_world *world, const struct cv_model *model)
{
	world->start = cv_images_start_of(model, world->root);
	if (world->start) {
		world->user = user_of(cv_start_main(world->start));
		world->library_path = world->start->library_path;
		world->has_unknown_path = world->start->has_unknown_path;
	}
}

static bool suits(const struct cv_world *world, const struct cv_launch *launch)
{
	return cv_text_equal(world->library_path, launch->library_path) &&
	       world->has_unknown_path == launch->has_unknown_path &&
	       (world->user ? world->user->uid : 0) == launch->user.uid;
}

static struct cv_world *world_for(struct cv_world *main, cv_worlds *others, const struct cv_launch *launch)
{
	size_t count = 0;

	if (suits(main, launch))
		return main;
	cv_vec_each(other, others) {
		if ((*other)->root == main->root && suits(*other, launch))
			return *other;
		count += (*other)->root == main->root;
	}
	if (count == MOST_WORLDS)
		return main;

	struct cv_world *world = cv_world_create(main->layout, main->root, main->target, main->settings);

	world->start = main->start;
	world->user = user_of(launch);
	world->library_path = launch->library_path;
	world->has_unknown_path = launch->has_unknown_path;
	cv_vec_push(main->arena, others, world);
	return world;
}

static void run(struct cv_totals *totals, struct cv_world *world, const struct cv_launch *launch)
{
	const cv_faults *faults = &totals->model->faults;
	struct cv_file_state *state = &totals->files[launch->file->index];
	size_t first = faults->count;

	state->launch = state->launch ?: launch;
	cv_process_run(totals, world, launch->file, launch->is_sure ? CV_ROOT_NAMED : CV_ROOT_NONE);
	for (size_t i = first; i < faults->count; i++) {
		faults->items[i]->launch = launch;
		if (faults->items[i]->doubt == CV_DOUBT_IDLE_PROCESS)
			faults->items[i]->doubt = launch->is_reached ? CV_DOUBT_GOES_ON : CV_DOUBT_BRANCH;
	}
}

void cv_launches_run(struct cv_totals *totals, struct cv_world *world, cv_worlds *others, bool are_sure)
{
	CV_AUTO(arena) struct cv_arena scratch = { 0 };
	struct cv_map done = { 0 };

	if (!world->start)
		return;
	cv_vec_each(each, &world->start->launches) {
		const struct cv_launch *launch = *each;
		struct cv_world *own = launch->is_sure == are_sure ? world_for(world, others, launch) : NULL;

		if (own && !cv_world_is_exhausted(own) &&
		    !cv_map_put(&done, &scratch, cv_arena_printf(&scratch, "%p %zu", (void *)own, launch->file->index),
				launch))
			run(totals, own, launch);
	}

	/* All that a program which cannot be started would lack is noise. */
	cv_vec_each(failure, &world->start->failures) {
		if (!are_sure && (*failure)->error == CV_START_NO_LOADER && !(*failure)->is_handled)
			totals->files[(*failure)->node->file->index].is_visited = true;
	}
}

void cv_launches_drop_repeats(cv_faults *faults)
{
	CV_AUTO(arena) struct cv_arena scratch = { 0 };
	struct cv_map worlds = { 0 };
	size_t kept = 0;

	cv_vec_each(head, faults) {
		const struct cv_load_fault *fault = cv_load_fault_of(*head);
		const void **first = cv_map_place(
			&worlds, &scratch,
			cv_arena_printf(&scratch, "%p %d %d %s %p", (const void *)fault->head.file, fault->head.kind,
					fault->head.doubt, fault->name ? fault->name->text : "",
					(const void *)fault->import));

		*first = *first ?: fault->world;
		if (*first == fault->world || !fault->head.file)
			faults->items[kept++] = *head;
	}
	faults->count = kept;
}
