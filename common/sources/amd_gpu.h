/* AMD's GPUs, through the files of the amdgpu driver. */
#pragma once

#include "sources/gpu_list.h"

/* Those that the device cgroup, ROCR_VISIBLE_DEVICES and HIP's variables leave this process. */
int amd_gpu_list(struct arena *arena, const struct cw_machine *machine, struct gpu_list *list);
/*
 * Turns a sensor that is planned for a GPU into the one that reads it. Gives 0 if another GPU's
 * sensor covers it, else 1.
 */
int amd_gpu_choose(struct arena *arena, const struct gpu *gpu, struct sensor *sensor);
