/* Opens one image of a layout: reads its config, verifies its blobs and merges its layers. */
#ifndef CV_CONTAINER_IMAGE_H
#define CV_CONTAINER_IMAGE_H

#include "formats/container/image_layout.h"

/**
 * Merges the layers of @listed into the empty @tree, and describes it in the tree's arena. What is missing or
 * damaged is added to @problems, one sentence each in its scratch arena, and the rest is still merged.
 */
struct cv_image *cv_image_open(const struct cv_image_layout *layout, const struct cv_listed_image *listed,
			       struct cv_tree *tree, cv_strings *problems) CV_NEVER_NULL;

#endif
