/* PAPI keeps its presets in a header of this name. */
#include "papi.h"
