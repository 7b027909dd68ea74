/* Where loading starts: the files that something outside the artifact is known, or bound, to load. */
#ifndef CV_START_ROOTS_H
#define CV_START_ROOTS_H

#include "rules/model/model.h"

/** In rising order of certainty. */
enum cv_root_kind {
	CV_ROOT_NONE,
	CV_ROOT_PLAIN,	 /* a shared library of a wheel that has no other root */
	CV_ROOT_KERNELS, /* a shared library with fatbin kernels */
	CV_ROOT_MODULE,	 /* a Python extension or operator library, a NIF or a JNI library */
	CV_ROOT_NAMED,	 /* by the command line, --entry or an image's entry point */
};

/** Sets *@kinds to an array by file index. Fails with CV_EUSAGE when an --entry matches no file. */
CV_MUST_CHECK int cv_roots_find(const struct cv_model *model, enum cv_root_kind **kinds, struct cv_error *err);

/** Whether @host is a library that an interpreter loads by name: a Python extension, a NIF or a JNI library. */
bool cv_host_is_module(const struct cv_host *host);

/** Whether @file is there to be run. A module that was linked as a program is not: it is opened, and refused. */
bool cv_file_is_program(const struct cv_file *file);

bool cv_host_is_jni(const struct cv_host *host);

/** Whether @file is being asked about and is in place, not inside an archive that nothing opens. */
static inline bool cv_file_is_installed_subject(const struct cv_file *file)
{
	return cv_file_is_subject(file) && !file->volume->parent;
}

/** The value of @key in a process of @volume: from --env, or else from its image. NULL when it is not set. */
const char *cv_roots_environment(const struct cv_volume *volume, const struct cv_settings *settings, const char *key);

#endif
