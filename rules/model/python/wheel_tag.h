/* What a wheel's platform tags (PEP 425, 600 and 656) and its local version say of the machines that it works on. */
#ifndef CV_PYTHON_WHEEL_TAG_H
#define CV_PYTHON_WHEEL_TAG_H

#include "formats/model/inventory.h"

struct cv_wheel_promise {
	const char *platforms; /* all its platform tags, for messages */
	cv_strings machines;   /* none when a tag's CPU is not known */
	bool is_pure;	       /* tagged "any" */
	bool is_musl_only;

	const char *tag; /* the manylinux tag that promises most; or NULL */
	struct cv_version glibc;
	struct cv_version glibcxx; /* the least that a system with that glibc has */
	bool is_only_in_name;	   /* the build made no such promise: the file was renamed */
};

/** @wheel is a volume with a package. */
struct cv_wheel_promise cv_wheel_promise(struct cv_arena *arena, const struct cv_volume *wheel);

/** 12.1 for the @version "2.4.0+cu121"; not known without such a label. */
struct cv_version cv_wheel_cuda_label(const char *version);

#endif
