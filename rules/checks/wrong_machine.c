#include <string.h>

#include "formats/base/path.h"
#include "formats/base/text.h"
#include "rules/checks/checks.h"
#include "rules/checks/loader_words.h"
#include "rules/gpu/survey.h"

/* What a file does for its bundle. The bundle fails when it has files for a purpose and none of them suits. */
enum purpose { NO_PURPOSE, HOST_CODE, MODULE, GPU_CODE };

enum c_library { NO_C_LIBRARY, GLIBC, MUSL };

static const char *const c_library_names[] = { [GLIBC] = "glibc", [MUSL] = "musl" };

static bool is_windows(const struct cv_file *file)
{
	return cv_text_equal(file->binary->format, "pe");
}

static bool serves(const struct cv_file *file, const struct cv_bundle *bundle, enum purpose purpose)
{
	const struct cv_host *host = &file->binary->host;
	bool in_environment = bundle->root || (file->package && file->package->installed);

	if (host->type == CV_HOST_NONE || host->type == CV_HOST_OTHER)
		return false;
	if (purpose == MODULE)
		return host->python_module || host->nif;
	if (purpose == GPU_CODE)
		return file->binary->units.count > 0;
	/* Environments hold cross-compilers, and pure Python packages hold launchers for Windows. */
	return !in_environment && (!is_windows(file) || !file->package || host->type == CV_HOST_LIBRARY);
}

static void report_cpu(struct cv_check *check, const struct cv_file *file, size_t others)
{
	const char *machine = cv_bundle_machine(file, check->target);
	const char *own = file->binary->host.machine ?: "an unknown CPU";
	const char *whose = cv_text_equal(machine, check->target->machine) ? "target" : "image";
	struct cv_arena *arena = check->arena;
	struct cv_finding *finding =
		cv_check_report(check, CV_ERROR, file, "is built for %s; the %s is %s", own, whose, machine ?: "Linux");

	/* Nothing can load it, which is the fault itself. */
	finding->severity = CV_ERROR;
	finding->subject = "CPU";
	finding->fix = cv_arena_printf(arena, "use a build for Linux%s%s", machine ? " on " : "", machine ?: "");
	finding->predicts = cv_arena_printf(arena, "%s: %s", cv_path_base(file->path),
					    file->binary->host.type == CV_HOST_PROGRAM ? "Exec format error" :
					    is_windows(file)			       ? "invalid ELF header" :
											 CV_LOADER_NOT_FOUND);
	if (is_windows(file))
		finding->message = cv_arena_printf(arena, "is built for Windows; the %s is Linux", whose);
	if (others)
		cv_vec_push(arena, &finding->details,
			    cv_arena_printf(arena, "and so %s %zu more file%s", others == 1 ? "is" : "are", others,
					    cv_text_plural(others)));
}

static void check_cpu(struct cv_check *check, const struct cv_bundle *bundle)
{
	for (enum purpose purpose = GPU_CODE; purpose > NO_PURPOSE; purpose--) {
		const struct cv_file *foreign = NULL;
		bool has_suitable = false;
		size_t count = 0;

		cv_vec_each(file, &bundle->files) {
			bool suits = cv_bundle_suits(*file, check->target);

			count += !suits;
			if (!serves(*file, bundle, purpose))
				continue;
			has_suitable |= suits;
			if (!suits && (!foreign || (*file)->size > foreign->size))
				foreign = *file;
		}
		if (foreign && !has_suitable) {
			report_cpu(check, foreign, count - 1);
			return;
		}
	}
}

/* An image is one bundle, but each Python or Erlang package in it must have a module for its CPU. */
static void check_modules_in_root(struct cv_check *check, const struct cv_bundle *root)
{
	CV_AUTO(arena) struct cv_arena scratch = { 0 };
	struct cv_map by_package = { 0 };
	cv_bundles packages = { 0 };
	struct cv_bundle rest = { .root = root->root };

	cv_vec_each(file, &root->files) {
		const struct cv_package *package = (*file)->package;
		struct cv_bundle *bundle = &rest;

		if (package && !(*file)->volume->parent && serves(*file, root, MODULE)) {
			bundle = cv_map_get(&by_package, package->path) ?: cv_arena_new(&scratch, struct cv_bundle);
			bundle->root = root->root;
			if (!cv_map_put(&by_package, &scratch, package->path, bundle))
				cv_vec_push(&scratch, &packages, bundle);
		}
		if (!(*file)->volume->parent)
			cv_vec_push(&scratch, &bundle->files, *file);
	}
	cv_vec_each(bundle, &packages)
		check_cpu(check, *bundle);
	check_cpu(check, &rest);
}

static enum c_library c_library_called(const char *name)
{
	if (cv_text_starts(name, "ld-musl-") || cv_text_starts(name, "libc.musl-"))
		return MUSL;
	return cv_text_equal(name, "libc.so.6") || cv_text_starts(name, "ld-linux") ? GLIBC : NO_C_LIBRARY;
}

static enum c_library c_library_of_file(const struct cv_host *host)
{
	enum c_library library = c_library_called(cv_path_base(host->interpreter ?: ""));

	cv_vec_each(need, &host->needs)
		library = library ?: c_library_called(need->soname);
	return library;
}

/* The C libraries that a root has, as bits. With gcompat or a second libc it has both. */
static unsigned c_libraries_of_root(const struct cv_volume *root)
{
	unsigned libraries = 0;

	cv_vec_each(node, &root->nodes) {
		if (cv_text_starts((*node)->name, "lib") || cv_text_starts((*node)->name, "usr/"))
			libraries |= 1u << c_library_called(cv_path_base((*node)->name));
	}
	return libraries & ~(1u << NO_C_LIBRARY);
}

/* Outside an image, the --sysroot says which it is, or else a version of glibc does. */
static unsigned c_libraries_of_target(const struct cv_check *check)
{
	cv_vec_each(volume, &check->inventory->volumes) {
		if ((*volume)->system && (*volume)->input->role == CV_ROLE_SYSROOT)
			return c_libraries_of_root(*volume);
	}
	return cv_version_known(check->target->glibc) ? 1u << GLIBC : 0;
}

static void check_c_library(struct cv_check *check, const struct cv_bundle *bundle, unsigned present)
{
	cv_vec_each(item, &bundle->files) {
		const struct cv_file *file = *item;
		const struct cv_host *host = &file->binary->host;
		enum c_library wanted = c_library_of_file(host);
		const char *have = c_library_names[wanted == GLIBC ? MUSL : GLIBC];

		if (!present || !wanted || (present & 1u << wanted) || !cv_bundle_suits(file, check->target) ||
		    (bundle->root && !cv_loading_reaches(check->loading, file)))
			continue;

		struct cv_finding *finding =
			cv_check_report(check, CV_ERROR, file, "is built for %s; the %s has only %s",
					c_library_names[wanted], bundle->root ? "image" : "target", have);

		finding->subject = "C library";
		finding->fix = wanted == GLIBC ? "start from an image with glibc, which NVIDIA's driver needs too" :
						 "use a build for glibc, such as a manylinux wheel";
		if (host->type == CV_HOST_PROGRAM)
			finding->predicts =
				cv_arena_printf(check->arena, "exec %s: no such file or directory", file->name);
		else if (wanted == GLIBC)
			finding->predicts =
				"Error loading shared library ld-linux, or Error relocating: symbol not found";
		else
			finding->predicts = cv_arena_printf(check->arena, "libc.musl-%s.so.1: " CV_LOADER_NOT_FOUND,
							    host->machine ?: "");
	}
}

static void check_platform(struct cv_check *check, const struct cv_volume *volume)
{
	const struct cv_image *image = volume->image;
	const char *machine = check->target->machine;
	bool is_linux = !image->platform || cv_text_starts(image->platform, "linux");

	if (!machine || (is_linux && (!image->machine || strcmp(image->machine, machine) == 0)))
		return;

	struct cv_finding *finding = cv_check_report(check, CV_ERROR, NULL, "is an image for %s; the target is %s",
						     image->platform ?: image->machine, machine);

	finding->path = volume->path;
	finding->subject = "platform";
	finding->predicts = "exec format error";
	finding->fix = cv_arena_printf(check->arena, "build or pull it with --platform linux/%s",
				       strcmp(machine, "aarch64") == 0 ? "arm64" :
				       strcmp(machine, "x86_64") == 0  ? "amd64" :
									 machine);
}

static void check_machine(struct cv_check *check)
{
	unsigned outside = c_libraries_of_target(check);

	cv_vec_each(volume, &check->inventory->volumes) {
		if ((*volume)->image && !(*volume)->parent && (*volume)->input->role == CV_ROLE_SUBJECT)
			check_platform(check, *volume);
	}
	cv_vec_each(item, &check->survey->bundles) {
		const struct cv_bundle *bundle = *item;

		if (bundle->root)
			check_modules_in_root(check, bundle);
		else
			check_cpu(check, bundle);
		check_c_library(check, bundle, bundle->root ? c_libraries_of_root(bundle->root) : outside);
	}
}

const struct cv_rule cv_rule_wrong_machine = {
	.id = "wrong-machine",
	.summary = "the CPU, the C library or the image's platform is not the target's",
	.explanation =
		"This fires for an image of another platform than the target's; for a package whose GPU code, Python "
		"extensions or NIFs are all for another CPU or for Windows; for glibc code that gets loaded where there is "
		"only musl, as in Alpine; and for musl code where there is only glibc. The loader skips a library for "
		"another CPU, so it reports that a file which is plainly there cannot be opened. Packages that ship builds "
		"for several CPUs pass when one suits. It is an error. A GPU with a driver, such as h100:580, says nothing "
		"of the CPU. Use the build for the target's platform.",
	.symptom = "exec format error",
	.run = check_machine,
};
