/* Packages as elements: their metadata, what their own SBOMs list, and which of them require which. */
#ifndef CV_SBOM_PACKAGES_H
#define CV_SBOM_PACKAGES_H

#include "scanner/report/sbom/document.h"

struct cv_listed_package {
	const struct cv_package *package;
	struct cv_element *element;
};

typedef CV_VEC(struct cv_listed_package) cv_listed_packages;

/** Adds @package, whose path inside its input is @location, to the document and to @listed. */
struct cv_element *cv_sbom_add_package(struct cv_sbom *sbom, cv_listed_packages *listed,
				       const struct cv_package *package, const char *location);

/** Links each of @listed to those in its own environment that it requires, by name, and says whether all are there. */
void cv_sbom_link_packages(struct cv_sbom *sbom, const cv_listed_packages *listed);

#endif
