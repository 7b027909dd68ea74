/* Finds GPUs and JetPacks in the tables by the names that people, nvidia-smi and the device tree give them. */
#ifndef CV_TARGET_NAME_H
#define CV_TARGET_NAME_H

#include "formats/base/error.h"
#include "rules/data/facts.h"

/** The GPU meant by "rtx4090", "Orin Nano" or "NVIDIA A100-SXM4-80GB"; NULL when the tables have none. */
const struct cv_gpu_model *cv_name_find_gpu(const char *text);

/** The JetPack meant by "6.2", "jp6.2", "JetPack 6.2" or "r36.4.3"; NULL when the tables have none. */
const struct cv_jetpack *cv_name_find_jetpack(const char *text);

/** The ids of up to @most GPUs whose names resemble @text, nearest first. */
cv_strings cv_name_nearest_gpus(struct cv_arena *arena, const char *text, size_t most);

/** The names of the JetPacks that run on @gpu, oldest first. */
cv_strings cv_name_jetpacks_of(struct cv_arena *arena, const struct cv_gpu_model *gpu);

#endif
