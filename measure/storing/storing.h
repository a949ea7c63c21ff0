/* --dense and --summary: the smaller forms of a stored result. */
#pragma once

#include "invocation.h"

extern const struct feature storing_feature;
