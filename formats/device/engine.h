/* Serialized TensorRT engines, of releases 7 to 11 and of TensorRT-RTX. */
#ifndef CV_DEVICE_ENGINE_H
#define CV_DEVICE_ENGINE_H

#include "formats/device/finder.h"

/** Sets the finder's engine if the file is one, with or without Ultralytics' prefix. *@end is past its code. */
bool cv_engine_read_file(struct cv_finder *finder, uint64_t *end);

#endif
