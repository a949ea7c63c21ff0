/* Events with terms between slashes: pmu/term=value/, pmu/EVENT,term=value/ and EVENT/terms/. */
#pragma once

#include "events/modifiers.h"

/* On PMUs that exist. One of the terms may be any name that encode_name() knows. */
int encode_on_pmus(const struct encoder *encoder, const struct pmu_list *pmus,
                   const struct typed_terms *terms, struct encoding *encoding);

/* Changes the code of an event on each of its PMUs. */
int encoding_add_terms(const struct encoder *encoder, const struct typed_terms *terms,
                       struct encoding *encoding);
