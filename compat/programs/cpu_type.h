#pragma once

/*
 * What LIKWID prints as "CPU type" for its short name of a CPU, such as "zen3". Gives `otherwise`
 * for NULL or a name that is not known.
 */
const char *cpu_type_name(const char *short_name, const char *otherwise);
