/* AMD's GPUs, through the files of the amdgpu driver. */
#pragma once

#include "sources/gpu_list.h"

/* Those that the device cgroup, ROCR_VISIBLE_DEVICES and HIP's variables leave this process. */
int amd_gpu_list(struct arena *arena, const struct cw_machine *machine, struct gpu_list *list);

/* An MI250 is a pair of GPUs, of which the first tells the power of both. */
enum amd_sensor { AMD_OWN, AMD_OF_PAIR, AMD_AT_OTHER };

/* Turns a sensor that is planned for a GPU into the one that reads it. Gives an amd_sensor. */
int amd_gpu_choose(struct arena *arena, const struct gpu *gpu, struct sensor *sensor);
