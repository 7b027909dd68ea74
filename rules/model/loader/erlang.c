#include "rules/model/loader/erlang.h"

#include <string.h>

#include "formats/base/path.h"
#include "formats/base/text.h"

/* Each NIF is compared with every runtime. No real artifact has nearly so many. */
#define MOST_RUNTIMES 256

cv_erlang_runtimes cv_erlang_runtimes_of(struct cv_arena *arena, const struct cv_inventory *inventory)
{
	cv_erlang_runtimes runtimes = { 0 };

	cv_vec_each(volume, &inventory->volumes) {
		cv_vec_each(node, &(*volume)->nodes) {
			const char *name =
				(*node)->type == CV_NODE_DIRECTORY && !(*volume)->parent ? (*node)->name : "";
			struct cv_version erts = cv_version_parse(cv_text_after(cv_path_base(name), "erts-"));

			/* The one in lib/ is only the runtime's OTP application. */
			if (cv_version_known(erts) && runtimes.count < MOST_RUNTIMES &&
			    cv_map_get(&(*volume)->by_name, cv_path_join(arena, name, "bin")))
				cv_vec_push(arena, &runtimes, ((struct cv_erlang_runtime){ *volume, name, erts }));
		}
	}
	return runtimes;
}

/* Higher for a runtime that is nearer to @nif; 0 for one that would never load it. */
static size_t nearness(const struct cv_erlang_runtime *runtime, const struct cv_file *nif)
{
	size_t top = (size_t)(cv_path_base(runtime->name) - runtime->name);
	enum cv_role role = runtime->volume->input->role;

	if (runtime->volume != nif->volume)
		return role == CV_ROLE_WITH ? 2 : role == CV_ROLE_SYSROOT && !nif->volume->system;
	if (strncmp(runtime->name, nif->name, top) == 0)
		return 3 + top;
	return nif->volume->system != NULL;
}

const struct cv_erlang_runtime *cv_erlang_runtime_for(const cv_erlang_runtimes *runtimes, const struct cv_file *nif)
{
	const struct cv_erlang_runtime *best = NULL;

	cv_vec_each(runtime, runtimes) {
		if (nearness(runtime, nif) && (!best || (CV_COMPARE(nearness(runtime, nif), nearness(best, nif)) ?:
								 cv_version_compare(runtime->erts, best->erts)) > 0))
			best = runtime;
	}
	return best;
}
