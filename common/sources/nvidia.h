/* NVIDIA's GPUs, through the management library of their driver, which is loaded on first use. */
#pragma once

#include "sources/gpu_list.h"

/* Those that this process may open and CUDA_VISIBLE_DEVICES leaves it, with their MIG slices. */
int nvidia_list(struct arena *arena, const struct cw_machine *machine, struct gpu_list *list);
/* Turns a sensor that is planned for a GPU into the one that reads it. */
void nvidia_choose(const struct gpu *gpu, struct sensor *sensor);
int nvidia_read(const struct sensor *sensor, uint64_t *value);
