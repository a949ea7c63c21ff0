#include "report/base_units.h"

#include <string.h>
#include <strings.h>

#include "support/text.h"

static const struct {
    const char *text;
    double factor;
} prefixes[] = {{"", 1},        {"n", 1e-9},    {"u", 1e-6},   {"µ", 1e-6}, {"m", 1e-3},
                {"k", 1e3},     {"K", 1e3},     {"M", 1e6},    {"G", 1e9},  {"T", 1e12},
                {"Ki", 0x1p10}, {"Mi", 0x1p20}, {"Gi", 0x1p30}};

static const struct {
    const char *spellings[4];
    const char *name;
    double factor;
} units[] = {
    {{"s", "sec", "seconds"}, "seconds", 1},
    {{"B", "Byte", "Bytes"}, "bytes", 1},
    {{"bit", "bits"}, "bytes", 0.125},
    {{"J", "Joules"}, "joules", 1},
    {{"W", "Watts"}, "watts", 1},
    {{"Hz"}, "hertz", 1},
    {{"C", "°C", "degC", "Celsius"}, "celsius", 1},
    {{"V", "Volts"}, "volts", 1},
    {{"%"}, "ratio", 0.01},
    {{"FLOP"}, "flops", 1},
    {{"UOPS"}, "uops", 1},
    {{"Cyc", "cycles"}, "cycles", 1},
    {{"1"}, "", 1},
};

/* Case tells only symbols apart. */
static bool is_spelt(const char *text, size_t length, const char *spelling)
{
    return spelling && strlen(spelling) == length &&
           (length > 2 ? strncasecmp : strncmp)(text, spelling, length) == 0;
}

static bool find_unit(const char *text, size_t length, struct base_unit *base)
{
    for (size_t i = 0; i < LENGTH(units); i++) {
        for (size_t j = 0; j < LENGTH(units[i].spellings); j++) {
            if (is_spelt(text, length, units[i].spellings[j])) {
                base->name = units[i].name;
                base->factor *= units[i].factor;
                return true;
            }
        }
    }
    return false;
}

bool base_unit_of(const char *unit, struct base_unit *base)
{
    *base = (struct base_unit){"", .factor = 1};
    if (!unit)
        return true;
    bool is_rate = text_ends_with(unit, "/s");
    size_t length = strlen(unit) - (is_rate ? 2 : 0);
    for (size_t i = 0; i < LENGTH(prefixes); i++) {
        size_t skipped = strlen(prefixes[i].text);
        struct base_unit found = {.is_rate = is_rate, .factor = prefixes[i].factor};
        if (skipped < length && text_starts_with(unit, prefixes[i].text) &&
            find_unit(unit + skipped, length - skipped, &found)) {
            *base = found;
            return true;
        }
    }
    return false;
}
