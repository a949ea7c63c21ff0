#include "cpu_type.h"

#include <string.h>

#include "support/macros.h"

const char *cpu_type_name(const char *short_name, const char *otherwise)
{
    static const char *const types[][2] = {
        {"haswellEP", "Intel Xeon Haswell EN/EP/EX processor"},
        {"broadwellEP", "Intel Xeon Broadwell EN/EP/EX processor"},
        {"skylake", "Intel Skylake processor"},
        {"skylakeX", "Intel Skylake SP processor"},
        {"CLX", "Intel Cascadelake SP processor"},
        {"ICX", "Intel Icelake SP processor"},
        {"zen2", "AMD K17 (Zen2) architecture"},
        {"zen3", "AMD K19 (Zen3) architecture"},
        {"arm64fx", "Fujitsu A64FX"},
    };
    for (size_t i = 0; short_name && i < LENGTH(types); i++)
        if (strcmp(short_name, types[i][0]) == 0)
            return types[i][1];
    return otherwise;
}
