#include "rules/model/loader/parts.h"

#include "rules/component/parts.h"

/* Python code preloads what extensions link to. It seldom knows what those open in turn. */
static bool is_out_of_reach(const struct cv_pick *pick)
{
	return !cv_way_is_search(pick->way) && pick->opening->library->site;
}

static bool finds_any(struct cv_process *process, struct cv_request request, const cv_strings *forms)
{
	cv_vec_each(form, forms) {
		request.name = cv_world_name(process->world, *form);

		struct cv_pick pick = cv_search(process->world, &request);

		if (cv_process_find(process, request.name) ||
		    (cv_pick_loads(&pick) && (cv_way_is_search(pick.way) || pick.way == CV_WAY_CAPTURED)))
			return true;
	}
	return false;
}

/* Returns whether it is a fault. */
static bool judge_part(struct cv_process *process, size_t index, struct cv_request request, const struct cv_part *part)
{
	const struct cv_library *library = request.requester->library;

	if (finds_any(process, request, &library->state->dlopens.items[part->place]))
		return false;
	request.name = cv_world_name(process->world, part->soname);

	struct cv_pick pick = cv_search(process->world, &request);

	if (cv_pick_loads(&pick) && !is_out_of_reach(&pick)) {
		if (part->is_essential)
			cv_process_assume(process, library->file, &(struct cv_need_state){ .name = request.name },
					  &pick);
		return false;
	}

	struct cv_load_fault *fault = cv_process_add_fault(
		process, index, cv_pick_loads(&pick) ? CV_FAULT_OFF_PATH : CV_FAULT_LIBRARY, request.name);

	fault->pick = pick;
	fault->part = part->row;
	if (!part->is_essential || !process->world->target->sm)
		cv_fault_doubt(&fault->head, CV_DOUBT_SOME_CALLS);
	request.trace = &fault->searched;
	cv_search(process->world, &request);
	return true;
}

void cv_parts_judge(struct cv_process *process, size_t index, struct cv_request request)
{
	cv_parts parts = cv_parts_of_file(process->world->arena, request.requester->library->file);

	/* Without an essential part, the others are never asked for. */
	cv_vec_each(part, &parts) {
		if (judge_part(process, index, request, part) && part->is_essential)
			return;
	}
}
