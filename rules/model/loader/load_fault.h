/* What goes wrong in loading, as the model finds it. The rules put it into words. */
#ifndef CV_LOADER_LOAD_FAULT_H
#define CV_LOADER_LOAD_FAULT_H

#include "rules/checks/finding.h"
#include "rules/model/loader/search.h"

enum cv_fault_kind {
	CV_FAULT_LIBRARY,  /* @name is not found, or the loader refuses what it finds */
	CV_FAULT_OFF_PATH, /* @name is in the artifact, but not where the loader looks */
	CV_FAULT_VERSION,  /* the provider lacks @nodes */
	CV_FAULT_SYMBOL,   /* nothing defines @import */
	CV_FAULT_CONFLICT, /* the provider and @other answer to one name */
	CV_FAULT_MIXTURE,  /* the provider and @other are parts of one library, from different releases */
	CV_FAULT_DRIVER,   /* the provider is a libcuda that is not the host's */
	CV_FAULT_TOO_MUCH, /* the work limit was reached, and the model stopped */
};

struct cv_fault {
	enum cv_fault_kind kind;
	enum cv_severity severity;
	const char *doubt; /* why it is less than an error; or NULL */
	bool undecided;
	cv_strings likewise; /* further symbols or libraries that the file lacks for the same harmless reason */
	bool is_folded;	     /* into the @likewise of another */
	struct cv_world *world;
	const struct cv_file *file; /* that asks for @name; NULL when no file does in particular */
	const struct cv_file *root;
	cv_strings chain; /* from @root down to, but without, @file */

	struct cv_name *name;		  /* NULL for a symbol that is tied to no library */
	struct cv_pick pick;		  /* the provider */
	const struct cv_file *picked_for; /* when it was already loaded, for this file */
	cv_strings searched;
	bool by_dlopen;
	bool is_interpreter;

	cv_strings nodes;
	const struct cv_import *import;
	const struct cv_file *other;	  /* also: a file that defines @import, but is not loaded */
	const struct cv_file *other_user; /* that would load @other */

	/* The roots that a missing library stops. */
	bool stops_entry;
	bool stops_kernels;
	CV_VEC(const struct cv_file *) stops_extensions;
};

typedef CV_VEC(struct cv_fault *) cv_faults;

/** All faults, each once, in the order in which they were met. Never NULL. */
const cv_faults *cv_loading_faults(const struct cv_loading *loading);

/** The library that the fault is about; NULL when there is none. */
static inline const struct cv_library *cv_fault_provider(const struct cv_fault *fault)
{
	return fault->pick.opening ? fault->pick.opening->library : NULL;
}

#endif
