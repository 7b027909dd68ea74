#include "rules/component/vendor.h"

#include <string.h>

#include "formats/base/path.h"
#include "formats/base/text.h"
#include "rules/data/catalog.h"

static const struct nvidia_file {
	const char *what;
	const char *prefix;
} nvidia_files[] = {
#include "rules/data/nvidia_files.inc"
};

static bool is_listed(const char *what, const char *name)
{
	for (size_t i = 0; i < CV_COUNT(nvidia_files); i++) {
		if (strcmp(nvidia_files[i].what, what) == 0 && cv_text_starts(name, nvidia_files[i].prefix))
			return true;
	}
	return false;
}

const char *cv_vendor_soname(struct cv_arena *arena, const struct cv_file *file)
{
	return cv_soname_original(arena, file->binary->host.soname ?: cv_path_base(file->path));
}

static const char *library_name(struct cv_arena *arena, const struct cv_file *file)
{
	if (cv_text_equal(file->volume->kind, "static-library"))
		return cv_path_base(file->volume->path);
	return cv_vendor_soname(arena, file);
}

bool cv_vendor_is_feature(const struct cv_file *file)
{
	CV_AUTO(arena) struct cv_arena arena = { 0 };

	return is_listed("feature", library_name(&arena, file));
}

bool cv_vendor_is_nvidia(const struct cv_file *file)
{
	static const char *const kits[] = { "cuda", "cudnn", "tensorrt", "driver", "tegra" };
	CV_AUTO(arena) struct cv_arena arena = { 0 };
	const struct cv_host *host = &file->binary->host;

	/* NVIDIA's Python projects are built like anyone's, and a loose cubin is no probe. */
	if (host->type == CV_HOST_NONE || host->python_module)
		return false;

	const char *name = library_name(&arena, file);

	for (size_t i = 0; i < CV_COUNT(kits); i++) {
		if (cv_catalog_in_kit(cv_catalog_find(name), kits[i]))
			return true;
	}
	return is_listed("file", name) || (file->package && is_listed("package", file->package->name));
}
