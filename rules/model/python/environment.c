#include "rules/model/python/environment.h"

#include "rules/data/software.h"

/* So that many environments with one package, or one library, cost no more than a few. */
#define MOST_NAMESAKES 256

static const struct cv_site *site_of_package(const struct cv_layout *layout, const struct cv_package *package)
{
	const char *name = package->installed ? cv_text_after(package->path, package->volume->prefix) : "";

	return name ? cv_layout_site(layout, package->volume, name) : NULL;
}

static const struct cv_python *given_python(const struct cv_layout *layout)
{
	const struct cv_python *given = NULL;

	cv_vec_each(site, &layout->sites) {
		const struct cv_python *python = &(*site)->python;

		if ((*site)->volume->input->role != CV_ROLE_WITH || !cv_version_known(python->version))
			continue;
		if (given && !cv_python_equal(given, python))
			return NULL;
		given = given && given->program ? given : python;
	}
	return given;
}

static void add_package(struct cv_environments *environments, const struct cv_package *package, struct cv_map *by_path)
{
	struct cv_arena *arena = environments->model->arena;
	const struct cv_site *site = site_of_package(environments->layout, package);

	if (!site)
		return;

	struct cv_installed *installed = cv_arena_new(arena, struct cv_installed);

	*installed = (struct cv_installed){ package, site, .name = cv_dependency_name(arena, package->name) };
	installed->namesake = cv_map_put(&environments->by_name, arena, installed->name, installed);
	cv_vec_push(arena, &environments->installed, installed);
	cv_map_put(by_path, arena, package->path, installed);
}

/* Only the requirements of a package with binaries are ever asked for. */
static void add_file(struct cv_environments *environments, const struct cv_file *file, const struct cv_map *by_path)
{
	const struct cv_site *site = cv_layout_site(environments->layout, file->volume, file->name);
	struct cv_installed *owner = file->package ? cv_map_get(by_path, file->package->path) : NULL;
	const struct cv_python *python = cv_environments_python(environments, site);

	environments->sites[file->index] = site;
	if (!owner || owner->package != file->package)
		return;
	environments->owners[file->index] = owner;
	if (!owner->requirements.items && file->binary->host.machine && cv_file_is_subject(file)) {
		owner->requirements = cv_dependencies_for(environments->model->arena, owner->package,
							  file->binary->host.machine, python);
		cv_vec_reserve(environments->model->arena, &owner->requirements, 1);
	}
}

struct cv_environments cv_environments_of(struct cv_model *model, const struct cv_layout *layout)
{
	size_t count = model->inventory->files.count;
	struct cv_environments environments = {
		.model = model,
		.layout = layout,
		.owners = cv_arena_alloc(model->arena, count, sizeof(void *)),
		.sites = cv_arena_alloc(model->arena, count, sizeof(void *)),
		.given = given_python(layout),
	};
	struct cv_map by_path = { 0 };

	cv_vec_each(package, &model->inventory->packages) {
		if (cv_text_equal((*package)->type, "pypi") && !(*package)->volume->parent)
			add_package(&environments, *package, &by_path);
	}
	cv_vec_each(file, &model->inventory->files) {
		if (!(*file)->volume->parent)
			add_file(&environments, *file, &by_path);
	}
	return environments;
}

const struct cv_python *cv_environments_python(const struct cv_environments *environments, const struct cv_site *site)
{
	if (!site)
		return NULL;
	if (cv_version_known(site->python.version))
		return &site->python;
	return site->volume->system ? NULL : environments->given;
}

/* Its own site comes first on the path. Of a system's two, /usr/local does, which also sorts last. */
const struct cv_installed *cv_environments_find(const struct cv_environments *environments, const struct cv_site *site,
						const char *name)
{
	const struct cv_installed *each = cv_map_get(&environments->by_name, name);
	const struct cv_installed *found = NULL;

	for (size_t i = 0; each && i < MOST_NAMESAKES; i++, each = each->namesake) {
		bool is_sysroots = each->site->volume->input->role == CV_ROLE_SYSROOT;

		if (is_sysroots || !cv_sites_are_shared(site, each->site))
			continue;
		if (!found || (each->site == site && found->site->volume != site->volume) ||
		    (each->site->volume == found->site->volume && strcmp(each->site->path, found->site->path) > 0))
			found = each;
	}
	return found;
}

struct cv_provision cv_environments_provider(const struct cv_environments *environments, const struct cv_file *file,
					     const char *soname)
{
	const struct cv_site *site = environments->sites[file->index];
	const struct cv_framework *framework = cv_framework_of_library(soname);
	const cv_copies *copies = cv_layout_copies(environments->layout, soname);
	struct cv_provision provision = { 0 };

	for (size_t i = 0; i < copies->count && i < MOST_NAMESAKES; i++) {
		const struct cv_copy *copy = copies->items[i];
		const struct cv_file *library = copy->target ? copy->target->file : NULL;

		if (!library || !cv_sites_are_shared(site, copy->site))
			continue;
		if (library->package == file->package)
			return (struct cv_provision){ 0 };

		/* The files of a framework that conda installed are those of a conda package of another name. */
		const struct cv_installed *owner =
			environments->owners[library->index] ?:
				framework ? cv_environments_find(environments, site, framework->package) :
					    NULL;

		if (owner && !provision.package && owner == cv_environments_find(environments, site, owner->name))
			provision = (struct cv_provision){ library, owner };
	}
	return provision;
}
