/* Holds each wheel's binaries to what its tags, its version and its requirements promise. */
#ifndef CV_PYTHON_LABELS_H
#define CV_PYTHON_LABELS_H

#include "rules/component/driver_need.h"
#include "rules/component/floor.h"
#include "rules/model/model.h"
#include "rules/model/python/dependency.h"
#include "rules/model/python/wheel_tag.h"

enum cv_breach {
	CV_BREACH_CPU, /* these four are of the platform tag */
	CV_BREACH_MUSL,
	CV_BREACH_GLIBC,
	CV_BREACH_GLIBCXX,
	CV_BREACH_CUDA_LIBRARY, /* these three of a "+cu121" version */
	CV_BREACH_CUDA_SYMBOL,
	CV_BREACH_CUDA_RUNTIME,
	CV_BREACH_BOUND,      /* a requirement admits a release that is too old */
	CV_BREACH_OTHER_CUDA, /* or is for another CUDA */
};

struct cv_label_fault {
	struct cv_fault head;
	enum cv_breach breach;
	const char *label; /* tells the promise from the wheel's others: "glibc", "CUDA", a requirement's name */
	const struct cv_wheel_promise *promise;
	struct cv_version cuda;	  /* of the version's label */
	struct cv_version needed; /* where the promise is of a release */

	/* What breaks it, as far as the breach has each. */
	struct cv_floor floor;
	const char *soname;
	struct cv_driver_need runtime;
	const struct cv_dependency *requirement;
};

static inline const struct cv_label_fault *cv_label_fault_of(const struct cv_fault *head)
{
	return (const struct cv_label_fault *)head;
}

void cv_labels_run(struct cv_model *model);

#endif
