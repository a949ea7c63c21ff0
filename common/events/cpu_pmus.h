/* The lines of a CPU file's PMUS section. */
#pragma once

#include "events/cpu_model.h"
#include "support/arena.h"

int pmu_class_parse(char *line, struct pmu_class *class);
int pmu_class_add_formats(struct arena *arena, char *settings, struct pmu_class *class);
int pmu_class_add_limit(struct arena *arena, char *settings, struct pmu_class *class);
