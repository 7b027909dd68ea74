/* Stubs are libraries for linking against, which do nothing when they are loaded. */
#ifndef CV_COMPONENT_STUB_H
#define CV_COMPONENT_STUB_H

#include "formats/model/inventory.h"

/** Whether the library @host, which lies at @path, is one: by its content, or else by its directory. */
bool cv_host_is_stub(const struct cv_host *host, const char *path);

static inline bool cv_file_is_stub(const struct cv_file *file)
{
	return cv_host_is_stub(&file->binary->host, file->name);
}

/** Whether @path is where toolkits keep them, away from the loader. */
bool cv_stub_is_set_apart(const char *path);

#endif
