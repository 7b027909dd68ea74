/* Which C library a file was built for, and which a root file system has. */
#ifndef CV_COMPONENT_C_LIBRARY_H
#define CV_COMPONENT_C_LIBRARY_H

#include "formats/model/inventory.h"

/** Bits, since a root can have both. */
enum cv_c_library { CV_NO_C_LIBRARY = 0, CV_GLIBC = 1, CV_MUSL = 2 };

/** Whether @name is that of a program loader, which every system of its C library has, or of musl, which is its own. */
bool cv_c_library_is_loader(const char *name);

/** By its program interpreter, or else by what it needs. */
enum cv_c_library cv_c_library_of_host(const struct cv_host *host);

/** The C libraries in @root. With gcompat, a shim that answers to glibc's names, @shims says whether glibc counts. */
unsigned cv_c_libraries_of_root(const struct cv_volume *root, bool shims);

/** The release of glibc that @libc is; not known for one that does not tell. */
struct cv_version cv_glibc_release_of(const struct cv_host *libc);

#endif
