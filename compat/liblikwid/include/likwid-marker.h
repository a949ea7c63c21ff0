/* Programs include this for the LIKWID_MARKER_* macros, which are at the end of likwid.h. */
#include "likwid.h"
