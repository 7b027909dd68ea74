#include "rules/model/loader/host_program.h"

#include <string.h>

#include "formats/base/path.h"
#include "formats/base/pattern.h"
#include "formats/base/text.h"

static const struct cv_file *program_at(struct cv_world *world, const struct cv_library *module,
					const struct cv_volume *volume, const char *path)
{
	const struct cv_node *node = cv_volume_resolve(volume, path, world->layout->link_hops);
	const struct cv_host *host = node && node->file ? &node->file->binary->host : NULL;

	return host && host->type == CV_HOST_PROGRAM && cv_hosts_match(host, module->host) ? node->file : NULL;
}

/* PREFIX/lib/python3.11/... belongs to PREFIX/bin/python3.11. Debian's /usr/local and /usr/lib/python3 are /usr's. */
static const struct cv_file *python_of(struct cv_world *world, const struct cv_library *module)
{
	CV_PATTERN(in_prefix, "^(|.*?/)lib(?:64)?/(python[0-9][0-9.]*t?)/");
	CV_AUTO(arena) struct cv_arena scratch = { 0 };
	cv_strings groups;

	if (!cv_pattern_match(&in_prefix, &scratch, module->file->name, &groups))
		return NULL;

	const char *prefix = groups.items[1];
	const char *name = groups.items[2];
	const struct cv_file *python =
		program_at(world, module, module->file->volume, cv_arena_printf(&scratch, "%sbin/%s", prefix, name));

	if (python || strcmp(prefix, "usr/local/") != 0)
		return python;
	return program_at(world, module, module->file->volume, cv_arena_printf(&scratch, "usr/bin/%s", name));
}

static const struct cv_file *beam_of(struct cv_world *world, const struct cv_library *module)
{
	const struct cv_erlang_runtime *runtime = cv_erlang_runtime_for(&world->layout->erlang, module->file);

	if (!runtime)
		return NULL;
	return program_at(world, module, runtime->volume, cv_path_join(world->arena, runtime->name, "bin/beam.smp"));
}

const struct cv_file *cv_host_program_of(struct cv_world *world, const struct cv_library *module)
{
	if (module->host->type != CV_HOST_LIBRARY)
		return NULL;
	if (module->host->nif)
		return beam_of(world, module);
	return module->host->python_module || module->site ? python_of(world, module) : NULL;
}
