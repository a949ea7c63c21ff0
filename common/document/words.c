#include "document/words.h"

#include <math.h>
#include <string.h>

#include "support/status.h"
#include "support/text.h"

/* A number gets four digits, as far as these decimals allow. One that would get fewer than two is
 * written with an exponent, so that it does not stretch its column. */
enum { GOOD_DIGITS = 4, FEWEST_DIGITS = 2, MOST_DECIMALS = 4 };
enum { LONGEST_CPU_LIST = 50 };

/* From here on a double has no digit to spare for the ones. */
static const double HUGE_NUMBER = 1e15;

const char *value_mark(const struct value *value)
{
    bool is_scaled = value->status == CW_STATUS_SCALED || value->coverage < 1;
    if (value->status == CW_STATUS_PARTIAL)
        return is_scaled ? "*~" : "*";
    return is_scaled ? "~" : "";
}

static double decimals_for_digits(double number, int digits)
{
    return fmax(0, digits - 1 - floor(log10(fabs(number))));
}

int value_decimals(const struct value *value)
{
    double number = value->number;
    if (!status_has_number(value->status) || value->is_count || !isfinite(number) ||
        number == floor(number))
        return -1;
    return (int)fmin(decimals_for_digits(number, GOOD_DIGITS), MOST_DECIMALS);
}

const char *value_words(struct arena *arena, const struct value *value, int decimals)
{
    if (!status_has_number(value->status))
        return cw_status_name(value->status);
    char digits[EXACT_TEXT_SIZE];
    if (value_exact_text(value, digits))
        return arena_printf(arena, "%s%s", value_mark(value), digits);
    int needed = value_decimals(value);
    /* A small number keeps its two digits, even if that takes more decimals than its column has. */
    double fewest = needed < 0 ? 0 : decimals_for_digits(value->number, FEWEST_DIGITS);
    if (needed < 0 || decimals < fewest)
        decimals = needed < 0 ? 0 : needed;
    char text[64];
    if (fabs(value->number) >= HUGE_NUMBER || fewest > MOST_DECIMALS)
        text_format(text, sizeof text, "%.*e", fewest ? 1 : 2, value->number);
    else
        text_format(text, sizeof text, "%.*f", decimals, value->number + 0.0);
    return arena_printf(arena, "%s%s", value_mark(value), text);
}

const char *number_words(struct arena *arena, double number, int decimals)
{
    return value_words(arena, &(struct value){CW_STATUS_MEASURED, .number = number, .coverage = 1},
                       decimals);
}

const char *quality_words(struct arena *arena, const struct value *value)
{
    if (!status_has_number(value->status) || value->status == CW_STATUS_MEASURED)
        return "";
    char text[64];
    if (value->status == CW_STATUS_SAMPLED && value_error(value)) {
        text_format(text, sizeof text, "sampled +-%.1f%%", 100 * value_error(value));
        return arena_strdup(arena, text);
    }
    if (value->status != CW_STATUS_SCALED)
        return cw_status_name(value->status);
    text_format(text, sizeof text, value->error ? "scaled %.3g%% +-%.1f%%" : "scaled %.3g%%",
                floor(1000 * value->coverage) / 10, 100 * value->error);
    return arena_strdup(arena, text);
}

const char *cpu_list_words(struct arena *arena, const struct cpu_list *list)
{
    const char *text = cpu_list_text(arena, list);
    if (!text || strlen(text) <= LONGEST_CPU_LIST)
        return text;
    struct idset set = {0};
    const char *ranges =
        idset_add_list(arena, &set, list) < 0 ? NULL : idset_stepped_text(arena, &set);
    for (size_t i = 1; ranges && i < list->count; i++)
        if (list->cpus[i] <= list->cpus[i - 1])
            return arena_printf(arena, "%s in the order %u,%u,%u,%u,...", ranges, list->cpus[0],
                                list->cpus[1], list->cpus[2], list->cpus[3]);
    return ranges;
}
