#include "scanner/report/sbom/document.h"

#include <string.h>

#include "formats/base/path.h"
#include "formats/base/pattern.h"
#include "formats/base/text.h"
#include "rules/component/component.h"
#include "rules/component/gpu_use.h"
#include "scanner/release.h"
#include "scanner/report/common/positions.h"
#include "scanner/report/sbom/facts.h"
#include "scanner/report/sbom/names.h"
#include "scanner/report/sbom/providers.h"

CV_PATTERN(sha1_digits, "^[0-9a-f]{40}\\z");
CV_PATTERN(sha256_digits, "^[0-9a-f]{64}\\z");

/* trivy knows an image and an operating system by these words in their ids. */
static const char *const id_prefixes[CV_ELEMENT_KINDS] = {
	"Artifact", "ContainerImage", "Layer", "OperatingSystem", "Package", "Component", "File",
};

/* An input or a package, and the files that its facts sum up. */
struct holder {
	struct cv_element *element;
	cv_sbom_files files;
};

struct builder {
	struct cv_arena *arena;
	const struct cv_report *report;
	const struct cv_inventory *inventory;
	struct cv_sbom *sbom;
	cv_positions positions;
	struct cv_map ids;
	struct cv_map links;
	struct cv_map components;

	/* By position in the inventory. */
	struct holder *inputs;
	struct holder *packages;
	struct cv_element ***layers; /* of each volume that is an image */
	struct cv_element **files;
};

static struct cv_element *add_element(struct builder *builder, enum cv_element_kind kind, const char *name,
				      const char *place)
{
	struct cv_arena *arena = builder->arena;
	struct cv_element *element = cv_arena_new(arena, struct cv_element);
	size_t index = builder->sbom->elements.count;

	name = cv_sbom_unless_blank(name) ?: "unnamed";
	*element = (struct cv_element){ .kind = kind, .index = index, .name = name };
	element->id = cv_sbom_id(arena, cv_arena_printf(arena, "%s-%s", id_prefixes[kind], cv_path_base(name)),
				 cv_arena_printf(arena, "%s\n%s", name, place ?: ""));
	if (cv_map_put(&builder->ids, arena, element->id, element))
		element->id = cv_arena_printf(arena, "%s.%zu", element->id, index);
	cv_vec_push(arena, &builder->sbom->elements, element);
	return element;
}

static void add_link(struct builder *builder, struct cv_element *from, enum cv_link_kind kind,
		     const struct cv_element *to)
{
	if (!from || !to || from == to)
		return;

	const char *key = cv_arena_printf(builder->arena, "%zu %d %zu", from->index, kind, to->index);

	if (!cv_map_put(&builder->links, builder->arena, key, key))
		cv_vec_push(builder->arena, &from->links, ((struct cv_link){ kind, to }));
}

static const char *checked_digits(struct cv_pattern *pattern, const char *digits)
{
	return digits && cv_pattern_test(pattern, digits) ? digits : NULL;
}

/* A saved report or an image's manifest can have anything in their place. */
static struct cv_digests checked_digests(const char *sha1, const char *sha256)
{
	return (struct cv_digests){ checked_digits(&sha1_digits, sha1), checked_digits(&sha256_digits, sha256), NULL };
}

static struct holder *holder_of_input(const struct builder *builder, const struct cv_volume *volume)
{
	return &builder->inputs[cv_positions_find(&builder->positions, volume->input)];
}

static struct holder *holder_of_package(const struct builder *builder, const struct cv_package *package)
{
	size_t position = cv_positions_find(&builder->positions, package);

	return position == SIZE_MAX || !builder->packages[position].element ? NULL : &builder->packages[position];
}

/* The nearest package that the whole of @volume is or lies in, other than @except; or else the input. */
static struct holder *holder_of_volume(const struct builder *builder, const struct cv_volume *volume,
				       const struct cv_package *except)
{
	for (;; volume = volume->parent) {
		if (volume->package != except && holder_of_package(builder, volume->package))
			return holder_of_package(builder, volume->package);
		if (!volume->parent)
			return holder_of_input(builder, volume);
	}
}

static struct holder *holder_of_file(const struct builder *builder, const struct cv_file *file)
{
	return holder_of_package(builder, file->package) ?: holder_of_volume(builder, file->volume, NULL);
}

static struct cv_element *layer_of(const struct builder *builder, const struct cv_volume *volume, unsigned layer)
{
	while (volume && !volume->image)
		volume = volume->parent;
	if (!volume || !layer || layer > volume->image->layers.count)
		return NULL;

	struct cv_element **layers = builder->layers[cv_positions_find(&builder->positions, volume)];

	return layers ? layers[layer - 1] : NULL;
}

/* @path from the top of its input, so that it does not matter where the input lay. */
static const char *inner_path(const struct cv_volume *volume, const char *path)
{
	while (volume->parent)
		volume = volume->parent;
	path = cv_text_after(path, volume->prefix) ?: cv_path_base(path);
	return path + strspn(path, "/");
}

static const char *input_name(struct cv_arena *arena, const struct cv_input *input)
{
	const char *name = cv_path_base(cv_path_normalize(arena, input->path));

	if (strcmp(input->path, "-") == 0)
		return "standard input";
	return cv_sbom_unless_blank(name) ?: input->path;
}

static struct cv_element *add_package(struct builder *builder, const struct cv_package *package)
{
	struct cv_arena *arena = builder->arena;
	const char *location = inner_path(package->volume, package->path);
	struct cv_element *element = add_element(builder, CV_ELEMENT_PACKAGE, package->name, location);

	element->version = cv_sbom_unless_blank(package->version);
	element->purl = cv_sbom_unless_blank(package->purl);
	element->license = cv_sbom_unless_blank(package->license);
	element->homepage = cv_sbom_url(package->homepage);
	cv_sbom_split_supplier(arena, package->supplier, &element->supplier, &element->supplier_email);
	if (*location && (package->installed || package->volume->parent))
		cv_vec_push(arena, &element->locations, location);
	builder->packages[cv_positions_find(&builder->positions, package)].element = element;
	return element;
}

static struct cv_element *add_image(struct builder *builder, const struct cv_image *image, const char *fallback_name)
{
	struct cv_element *element = add_element(builder, CV_ELEMENT_IMAGE, image->reference ?: fallback_name, NULL);

	element->version = cv_sbom_unless_blank(image->digest) ?: cv_sbom_unless_blank(image->id);
	element->purl = cv_sbom_image_purl(builder->arena, image, fallback_name);
	cv_sbom_fact_add(&element->facts, builder->arena, "image:id", image->id);
	cv_sbom_fact_add(&element->facts, builder->arena, "image:platform", image->platform);
	return element;
}

static void add_root(struct builder *builder, const struct cv_input *input, const struct cv_volume *top)
{
	struct cv_arena *arena = builder->arena;
	const char *name = input_name(arena, input);
	struct cv_digests digests = checked_digests(input->digests.sha1, input->digests.sha256);
	struct cv_element *root;

	if (top && top->package) {
		root = add_package(builder, top->package);
		cv_vec_each(requirement, &top->package->requirements)
			cv_sbom_fact_add(&root->facts, arena, "requires", *requirement);
	} else if (top && top->image) {
		root = add_image(builder, top->image, name);
	} else {
		root = add_element(builder, CV_ELEMENT_ARTIFACT, name, NULL);
		root->version = digests.sha256 ? cv_arena_printf(arena, "sha256:%s", digests.sha256) : NULL;
	}
	root->is_root = true;
	root->digests = digests;
	root->file_name = input->size && strcmp(input->path, "-") != 0 ? name : NULL;
	if (!root->supplier)
		cv_sbom_split_supplier(arena, builder->report->supplier, &root->supplier, &root->supplier_email);
	builder->inputs[cv_positions_find(&builder->positions, input)].element = root;
}

static void add_roots(struct builder *builder)
{
	const struct cv_inventory *inventory = builder->inventory;
	const struct cv_volume **tops = cv_arena_alloc(builder->arena, inventory->inputs.count + 1, sizeof(void *));
	cv_strings names = { 0 };

	for (size_t i = inventory->volumes.count; i-- > 0;) {
		const struct cv_volume *volume = inventory->volumes.items[i];

		if (!volume->parent)
			tops[cv_positions_find(&builder->positions, volume->input)] = volume;
	}
	for (size_t i = 0; i < inventory->inputs.count; i++) {
		if (inventory->inputs.items[i]->role != CV_ROLE_SUBJECT)
			continue;
		add_root(builder, inventory->inputs.items[i], tops[i]);
		cv_vec_push(builder->arena, &names, input_name(builder->arena, inventory->inputs.items[i]));
		builder->sbom->root = names.count == 1 ? builder->inputs[i].element : NULL;
	}
	builder->sbom->name = cv_sbom_unless_blank(cv_text_list(builder->arena, &names, 3)) ?: "unnamed";
}

static struct cv_element **add_layers(struct builder *builder, const struct cv_image *image, struct cv_element *owner)
{
	struct cv_arena *arena = builder->arena;
	struct cv_element **layers = cv_arena_alloc(arena, image->layers.count + 1, sizeof(void *));

	for (size_t i = 0; i < image->layers.count; i++) {
		const struct cv_layer *layer = &image->layers.items[i];
		const char *name = cv_arena_printf(arena, "layer-%zu", i + 1);
		struct cv_element *element = layers[i] = add_element(builder, CV_ELEMENT_LAYER, name, layer->diff_id);

		element->version = cv_sbom_unless_blank(layer->diff_id);
		element->digests = checked_digests(NULL, cv_text_after(layer->digest ?: layer->diff_id, "sha256:"));
		element->supplier = owner->supplier;
		element->supplier_email = owner->supplier_email;
		cv_sbom_fact_add(&element->facts, arena, "layer:step", layer->step);
		add_link(builder, owner, CV_LINK_CONTAINS, element);
	}
	return layers;
}

static void add_volume(struct builder *builder, const struct cv_volume *volume)
{
	struct cv_element *owner = holder_of_input(builder, volume)->element;
	const char *place = inner_path(volume, volume->path);

	if (volume->image && volume->parent) {
		struct cv_element *image = add_image(builder, volume->image, place);

		add_link(builder, owner, CV_LINK_CONTAINS, image);
		owner = image;
	}
	if (volume->image)
		builder->layers[cv_positions_find(&builder->positions, volume)] =
			add_layers(builder, volume->image, owner);
	if (volume->system && cv_sbom_unless_blank(volume->system->os_id)) {
		struct cv_element *system = add_element(builder, CV_ELEMENT_SYSTEM, volume->system->os_id, NULL);

		system->version = cv_sbom_unless_blank(volume->system->os_version);
		/* The ID of os-release names the vendor, as it does in a purl. */
		system->supplier = system->name;
		add_link(builder, owner, CV_LINK_CONTAINS, system);
	}
}

static void add_packages(struct builder *builder)
{
	cv_vec_each(package, &builder->inventory->packages) {
		if ((*package)->volume->input->role == CV_ROLE_SUBJECT && !holder_of_package(builder, *package))
			add_package(builder, *package);
	}
	cv_vec_each(item, &builder->inventory->packages) {
		const struct cv_package *package = *item;
		const struct holder *holder = holder_of_package(builder, package);

		if (!holder || holder->element->is_root)
			continue;
		add_link(builder, holder_of_volume(builder, package->volume, package)->element, CV_LINK_CONTAINS,
			 holder->element);
		add_link(builder, layer_of(builder, package->volume, package->layer), CV_LINK_CONTAINS,
			 holder->element);
	}
}

/* A whole system has thousands of binaries that have nothing to do with GPUs, and its packages stand for those. */
static bool is_relevant(const struct cv_file *file)
{
	const struct cv_host *host = &file->binary->host;
	bool loadable = host->type == CV_HOST_LIBRARY || host->type == CV_HOST_PROGRAM;
	bool is_the_input = strcmp(file->volume->kind, "file") == 0 && !file->volume->parent;

	return host->nif || cv_file_uses_gpu(file) || is_the_input ||
	       (loadable && !file->volume->system && !file->volume->image);
}

static struct cv_element *add_file(struct builder *builder, const struct cv_file *file)
{
	if (builder->files[file->index])
		return builder->files[file->index];

	struct cv_element *element = add_element(builder, CV_ELEMENT_FILE, inner_path(file->volume, file->path), NULL);

	element->digests = checked_digests(file->digests.sha1, file->digests.sha256);
	cv_sbom_facts_of_file(&element->facts, builder->arena, file);
	add_link(builder, holder_of_file(builder, file)->element, CV_LINK_CONTAINS, element);
	add_link(builder, layer_of(builder, file->volume, file->layer), CV_LINK_CONTAINS, element);
	return builder->files[file->index] = element;
}

static void add_files(struct builder *builder)
{
	cv_vec_each(item, &builder->inventory->files) {
		const struct cv_file *file = *item;

		if (!cv_file_is_subject(file))
			continue;

		struct holder *input = holder_of_input(builder, file->volume);
		struct holder *owner = holder_of_file(builder, file);

		cv_vec_push(builder->arena, &input->files, file);
		if (!is_relevant(file))
			continue;
		add_file(builder, file);
		if (!owner->element->is_root)
			cv_vec_push(builder->arena, &owner->files, file);
	}
}

/* One element stands for all files that are, or have inside them, the same release of a component. */
static struct cv_element *element_of_component(struct builder *builder, const struct cv_component *component)
{
	struct cv_arena *arena = builder->arena;
	const struct cv_component_info *info = cv_component_info(component->name);
	const char *version = cv_version_text(arena, component->version);
	const char *at_least = version ? NULL : cv_version_text(arena, component->at_least);
	const char *key = cv_arena_printf(arena, "%s %s %s", component->name, version ?: "", at_least ?: "");
	struct cv_element *element = cv_map_get(&builder->components, key);

	if (element)
		return element;
	element = add_element(builder, CV_ELEMENT_COMPONENT, component->name, key);
	element->version = version;
	element->purl = cv_sbom_generic_purl(arena, element->name, version);
	element->evidence = cv_sbom_unless_blank(component->evidence);
	element->supplier = info ? info->supplier : NULL;
	/* The NVD numbers the toolkit by its releases, and the third part of 12.8.93 is only a build. */
	if (info && info->cpe && version)
		element->cpe = cv_arena_printf(arena, "cpe:2.3:a:%s:%s:*:*:*:*:*:*:*", info->cpe,
					       cv_version_text(arena, cv_version_cut(component->version, 2)));
	cv_sbom_fact_add(&element->facts, arena, "version_at_least", at_least);
	cv_map_put(&builder->components, arena, key, element);
	return element;
}

static void add_component(struct builder *builder, const struct cv_component *component)
{
	struct cv_arena *arena = builder->arena;
	struct cv_element *file = add_file(builder, component->file);
	struct cv_element *element = element_of_component(builder, component);

	cv_vec_push(arena, &element->locations, file->name);
	cv_sbom_fact_add(&element->facts, arena, "evidence",
			 cv_arena_printf(arena, "%s: %s", file->name, component->evidence));
	if (component->cuda_major)
		cv_sbom_fact_add(&element->facts, arena, "cuda:built_for",
				 cv_arena_printf(arena, "%u", component->cuda_major));
	add_link(builder, holder_of_file(builder, component->file)->element, CV_LINK_CONTAINS, element);
	if (component->linked_statically)
		add_link(builder, file, CV_LINK_STATIC, element);
	else
		add_link(builder, element, CV_LINK_CONTAINS, file);
}

static void add_dynamic_links(struct builder *builder)
{
	struct cv_providers providers = cv_providers_of(builder->arena, builder->inventory);

	cv_vec_each(file, &builder->inventory->files) {
		struct cv_element *user = builder->files[(*file)->index];

		cv_vec_each(need, &(*file)->binary->host.needs) {
			const struct cv_file *library =
				user ? cv_providers_find(&providers, *file, need->soname) : NULL;
			const struct holder *package = library ? holder_of_package(builder, library->package) : NULL;

			if (library)
				add_link(builder, user, CV_LINK_DYNAMIC,
					 builder->files[library->index] ?:
						 package		? package->element :
									  NULL);
		}
	}
}

static void add_summaries(struct builder *builder)
{
	struct cv_sbom *sbom = builder->sbom;

	for (size_t i = 0; i < builder->inventory->inputs.count; i++) {
		if (builder->inputs[i].element)
			cv_sbom_facts_of_files(&builder->inputs[i].element->facts, builder->arena,
					       &builder->inputs[i].files);
	}
	for (size_t i = 0; i < builder->inventory->packages.count; i++) {
		if (builder->packages[i].files.count)
			cv_sbom_facts_of_files(&builder->packages[i].element->facts, builder->arena,
					       &builder->packages[i].files);
	}
	cv_sbom_facts_of_inventory(sbom->root ? &sbom->elements.items[sbom->root->index]->facts : &sbom->facts,
				   builder->arena, builder->report->overview);
}

static void hash_text(struct cv_hasher *hasher, const char *text)
{
	cv_hasher_update(hasher, text ?: "", strlen(text ?: "") + 1);
}

static void hash_facts(struct cv_hasher *hasher, const cv_sbom_facts *facts)
{
	cv_vec_each(fact, facts) {
		hash_text(hasher, fact->key);
		hash_text(hasher, fact->value);
	}
}

static const char *uuid_of(struct cv_arena *arena, const struct cv_sbom *sbom)
{
	struct cv_hasher hasher;

	cv_hasher_init(&hasher, CV_SHA1);
	hash_text(&hasher, "cuvet " CV_RELEASE);
	hash_text(&hasher, sbom->name);
	hash_facts(&hasher, &sbom->facts);
	cv_vec_each(item, &sbom->elements) {
		const struct cv_element *element = *item;
		const char *texts[] = {
			element->id,	  element->version,  element->purl,
			element->cpe,	  element->supplier, element->supplier_email,
			element->license, element->homepage, element->digests.sha256,
		};

		for (size_t i = 0; i < CV_COUNT(texts); i++)
			hash_text(&hasher, texts[i]);
		hash_facts(&hasher, &element->facts);
		cv_vec_each(link, &element->links)
			hash_text(&hasher, link->to->id);
	}
	return cv_sbom_uuid(arena, cv_hasher_finish(&hasher, arena).sha1);
}

static const char *time_text(struct cv_arena *arena, time_t time)
{
	char text[sizeof("9999-12-31T23:59:59Z")] = "";
	struct tm parts;

	if (gmtime_r(&time, &parts))
		strftime(text, sizeof(text), "%Y-%m-%dT%H:%M:%SZ", &parts);
	return cv_arena_string(arena, text);
}

struct cv_sbom *cv_sbom_build(struct cv_arena *arena, const struct cv_report *report)
{
	const struct cv_inventory *inventory = report->inventory;
	struct builder builder = {
		.arena = arena,
		.report = report,
		.inventory = inventory,
		.sbom = cv_arena_new(arena, struct cv_sbom),
		.positions = cv_positions_of(arena, inventory),
		.inputs = cv_arena_alloc(arena, inventory->inputs.count + 1, sizeof(struct holder)),
		.packages = cv_arena_alloc(arena, inventory->packages.count + 1, sizeof(struct holder)),
		.layers = cv_arena_alloc(arena, inventory->volumes.count + 1, sizeof(void *)),
		.files = cv_arena_alloc(arena, inventory->files.count + 1, sizeof(void *)),
	};

	add_roots(&builder);
	cv_vec_each(volume, &inventory->volumes) {
		if ((*volume)->input->role == CV_ROLE_SUBJECT)
			add_volume(&builder, *volume);
	}
	add_packages(&builder);
	add_files(&builder);
	cv_vec_each(component, &inventory->components) {
		if (cv_file_is_subject(component->file))
			add_component(&builder, component);
	}
	add_dynamic_links(&builder);
	add_summaries(&builder);
	builder.sbom->uuid = uuid_of(arena, builder.sbom);
	builder.sbom->created = time_text(arena, report->created);
	return builder.sbom;
}
