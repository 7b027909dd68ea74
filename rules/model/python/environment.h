/* Python environments: which interpreter and which packages a file meets once it is installed. */
#ifndef CV_PYTHON_ENVIRONMENT_H
#define CV_PYTHON_ENVIRONMENT_H

#include "rules/model/loader/layout.h"
#include "rules/model/metadata/dependency.h"
#include "rules/model/model.h"

/** A Python package in its site. */
struct cv_installed {
	const struct cv_package *package;
	const struct cv_site *site;
	const char *name; /* normalised */
	cv_dependencies requirements;
	const struct cv_installed *namesake; /* the next of that name, in another site */
};

/** The binaries of a package link to a framework or to a package that it requires, or use its C interface. */
struct cv_binding {
	const struct cv_installed *user;
	const struct cv_installed *provider;
};

struct cv_environments {
	struct cv_model *model;
	const struct cv_layout *layout;
	CV_VEC(const struct cv_installed *) installed;
	const struct cv_installed **owners; /* by file index; NULL for a file of no Python package */
	const struct cv_site **sites;	    /* by file index; NULL for a file in none */
	const struct cv_python *given;	    /* of the environments of --with, where they agree; or NULL */
	struct cv_map by_name;
	CV_VEC(struct cv_binding) bindings; /* once they have been judged */
};

/** In the arena of @model, whose files are already known to be loaded or not. */
struct cv_environments cv_environments_of(struct cv_model *model, const struct cv_layout *layout);

/** The Python that would import from @site, which may be NULL; NULL when none is at hand. */
const struct cv_python *cv_environments_python(const struct cv_environments *environments, const struct cv_site *site);

/** The package with the normalised @name that code in @site would import; or NULL. */
const struct cv_installed *cv_environments_find(const struct cv_environments *environments, const struct cv_site *site,
						const char *name);

/** A library that a file needs, and the other package that has it. */
struct cv_provision {
	const struct cv_file *library;
	const struct cv_installed *package;
};

/** For the library @soname of @file. Zeroed when no other package of its environment has it, or its own does. */
struct cv_provision cv_environments_provider(const struct cv_environments *environments, const struct cv_file *file,
					     const char *soname);

#endif
