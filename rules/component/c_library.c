#include "rules/component/c_library.h"

#include "formats/base/path.h"
#include "formats/base/text.h"

static enum cv_c_library called(const char *name)
{
	if (cv_text_starts(name, "ld-musl-") || cv_text_starts(name, "libc.musl-"))
		return CV_MUSL;
	return cv_text_equal(name, "libc.so.6") || cv_text_starts(name, "ld-linux") ? CV_GLIBC : CV_NO_C_LIBRARY;
}

enum cv_c_library cv_c_library_of_host(const struct cv_host *host)
{
	enum cv_c_library library = called(cv_path_base(host->interpreter ?: ""));

	/* musl's own build has no SONAME, so files need it by the name that they were linked with. */
	cv_vec_each(need, &host->needs)
		library = library ?: strcmp(need->soname, "libc.so") == 0 ? CV_MUSL : called(need->soname);
	return library;
}

unsigned cv_c_libraries_of_root(const struct cv_volume *root, bool shims)
{
	unsigned libraries = 0;
	bool has_shim = false;

	cv_vec_each(node, &root->nodes) {
		const char *name = (*node)->name;

		if (!cv_text_starts(name, "lib") && !cv_text_starts(name, "usr/"))
			continue;
		libraries |= called(cv_path_base(name));
		has_shim |= cv_text_starts(cv_path_base(name), "libgcompat.so");
	}
	return has_shim && !shims ? libraries & ~(unsigned)CV_GLIBC : libraries;
}
