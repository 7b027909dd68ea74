/* Unpacks the members of a container into a tree, in their order: as an installer does, or as a layer of an image. */
#ifndef CV_CONTAINER_LAYER_H
#define CV_CONTAINER_LAYER_H

#include "formats/model/tree.h"

/** Whether @content is a tar with whiteouts, which only a layer has. */
bool cv_layer_probe(const struct cv_content *content);

/**
 * Adds the members of @content. With @whiteouts, those named .wh.* remove what lower layers put there instead.
 * It stops early after too much work, which cv_tree_check_work reports.
 */
void cv_layer_apply(struct cv_tree *tree, const struct cv_content *content, bool whiteouts);

#endif
