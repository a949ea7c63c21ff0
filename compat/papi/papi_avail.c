/* Lists PAPI's presets, and whether this user can count each on this machine. */
#include <getopt.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include <corewise/counters.h>

#include "papi.h"
#include "presets.h"

static const char USAGE[] = "Usage: papi_avail [-a] [-c] [-e PRESET]\n"
                            "  -a, --avail  only the presets that can be counted here\n"
                            "  -c, --check  the same: each preset is always tried\n"
                            "  -e PRESET    one preset, and why it cannot be counted\n";
static const char RULE[] =
    "--------------------------------------------------------------------------------";

struct preset_totals {
    int available, derived;
};

static void print_caveat(const char *quantity)
{
    struct cw_counters *counters;
    const struct cw_table *table;
    if (!quantity || cw_counters_open(quantity, CW_COUNT_STRICT, &counters) < 0)
        return;
    const struct cw_value *value =
        cw_counters_read(counters, &table) < 0 ? NULL : cw_table_find(table, quantity, CW_TOTAL);
    if (value && value->note)
        printf("  %s\n", value->note);
    cw_counters_close(counters);
}

static void list_preset(int code, bool only_available, struct preset_totals *tally)
{
    const struct preset *preset = preset_of(code);
    const struct preset_recipe *recipe = preset_recipe(preset);
    bool available = PAPI_query_event(code) == PAPI_OK, derived = available && recipe->sign;
    tally->available += available;
    tally->derived += derived;
    if (only_available && !available)
        return;
    printf("%-12s %#010x  ", preset->name, (unsigned)code);
    if (!only_available)
        printf("%-5s ", available ? "Yes" : "No");
    printf("%-4s %s", derived ? "Yes" : "No", recipe ? recipe->first : "-");
    if (recipe && recipe->sign)
        printf(" %c %s", recipe->sign > 0 ? '+' : '-', recipe->second);
    putchar('\n');
    if (available && recipe)
        print_caveat(recipe->first);
}

static void print_heading(bool only_available)
{
    printf("PAPI version             : 7.0.0.0 (Corewise %s)\n%s\n", cw_version(), RULE);
    printf("    Name        Code    %sDeriv Quantities (measure -e describes them)\n",
           only_available ? "" : "Avail ");
}

static int list_all(bool only_available)
{
    struct preset_totals tally = {0};
    print_heading(only_available);
    for (int code = PAPI_PRESET_MASK; preset_of(code); code++)
        list_preset(code, only_available, &tally);
    printf("%s\nOf %d possible events, %d are available, of which %d %s derived.\n", RULE,
           PRESET_COUNT, tally.available, tally.derived, tally.derived == 1 ? "is" : "are");
    if (!tally.available && PAPI_query_event(PAPI_TOT_INS) < 0) {
        fflush(stdout);
        PAPI_perror("PAPI_TOT_INS");
    }
    return EXIT_SUCCESS;
}

static int explain(const char *name)
{
    int code;
    if (PAPI_event_name_to_code(name, &code) < 0 || !preset_of(code)) {
        fprintf(stderr, "papi_avail: %s is no preset; run papi_avail to see them\n", name);
        return EXIT_FAILURE;
    }
    print_heading(false);
    list_preset(code, false, &(struct preset_totals){0});
    fflush(stdout);
    if (PAPI_query_event(code) < 0)
        PAPI_perror(name);
    return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    static const struct option options[] = {{"avail", no_argument, NULL, 'a'},
                                            {"check", no_argument, NULL, 'c'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    bool only_available = false;
    const char *name = NULL;
    for (int letter; (letter = getopt_long(argc, argv, "ace:h", options, NULL)) != -1;) {
        if (letter == 'h' || letter == '?') {
            fputs(USAGE, letter == 'h' ? stdout : stderr);
            return letter == 'h' ? EXIT_SUCCESS : EXIT_FAILURE;
        }
        name = letter == 'e' ? optarg : name;
        only_available |= letter != 'e';
    }
    PAPI_library_init(PAPI_VER_CURRENT);
    int status = name ? explain(name) : list_all(only_available);
    return fflush(stdout) == 0 ? status : EXIT_FAILURE;
}
