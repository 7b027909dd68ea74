/* Identifiers in the strict forms that SBOM validators and vulnerability scanners want. */
#ifndef CV_SBOM_NAMES_H
#define CV_SBOM_NAMES_H

#include "formats/model/inventory.h"

/** @text, or NULL if it is blank. */
const char *cv_sbom_unless_blank(const char *text);

/** "@readable-3f9a01c2b7de", fit for an SPDX id, in which the digits depend on all of @identity. */
const char *cv_sbom_id(struct cv_arena *arena, const char *readable, const char *identity);

/** A name-based UUID (RFC 9562, version 5) from the 40 digits of @sha1. */
const char *cv_sbom_uuid(struct cv_arena *arena, const char *sha1);

/** For what no registry knows. @version may be NULL. */
const char *cv_sbom_generic_purl(struct cv_arena *arena, const char *name, const char *version);

/** NULL for an image without a manifest digest, which is what such a purl is made of. */
const char *cv_sbom_image_purl(struct cv_arena *arena, const struct cv_image *image, const char *fallback_name);

/** What is equal for two purls of one package, however each tool spells them. */
const char *cv_sbom_purl_key(struct cv_arena *arena, const char *purl);

/** Splits "NVIDIA <a@b.c>". Either part may come back NULL. */
void cv_sbom_split_supplier(struct cv_arena *arena, const char *text, const char **name, const char **email);

/** @text if it is a plain web address; else NULL. */
const char *cv_sbom_url(const char *text);

#endif
