/* Lists PAPI's presets, and whether this user can count each on this machine. */
#include <getopt.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <corewise/counters.h>

#include "papi.h"
#include "presets.h"

static const char USAGE[] =
    "Usage: papi_avail [-a] [-c] [-d] [--KIND]... [-e EVENT]\n"
    "  -a, --avail   only the presets that can be counted here\n"
    "  -c, --check   the same: each preset is always tried\n"
    "  -d, --detail  with their descriptions and native events\n"
    "  --KIND        only those of br, cache, cnd, fp, idl, ins, l1, l2, l3, mem, msc or tlb\n"
    "  -e EVENT      one event, and why it cannot be counted\n";
static const char RULE[] =
    "--------------------------------------------------------------------------------";

struct listing_wishes {
    bool only_available, in_detail;
    unsigned kinds; /* 0 for all */
};

struct preset_totals {
    int listed, available, derived;
};

static void print_details(const PAPI_event_info_t *info, bool in_detail)
{
    if (*info->note)
        printf("  %s\n", info->note);
    if (in_detail)
        printf("  %s%s%s\n", info->long_descr, *info->units ? ", in " : "", info->units);
    for (unsigned i = 0; in_detail && i < info->count; i++)
        printf("  Native Code[%u]: %#x |%s|\n", i, info->code[i], info->name[i]);
}

static void list_preset(int code, struct listing_wishes wishes, struct preset_totals *tally)
{
    const struct preset *preset = preset_of(code);
    PAPI_event_info_t info;
    if ((wishes.kinds && !(wishes.kinds & preset->kinds)) || PAPI_get_event_info(code, &info) < 0)
        return;
    const struct preset_recipe *recipe = preset_recipe(preset);
    bool available = info.count, derived = strcmp(info.derived, "NOT_DERIVED") != 0;
    tally->listed++;
    tally->available += available;
    tally->derived += derived;
    if (wishes.only_available && !available)
        return;
    printf("%-12s %#010x  ", preset->name, (unsigned)code);
    if (!wishes.only_available)
        printf("%-5s ", available ? "Yes" : "No");
    printf("%-4s %s", derived ? "Yes" : "No", recipe ? recipe->first : "-");
    if (recipe && recipe->sign)
        printf(" %c %s", recipe->sign > 0 ? '+' : '-', recipe->second);
    putchar('\n');
    print_details(&info, wishes.in_detail);
}

static void print_heading(bool only_available)
{
    printf("PAPI version             : 7.0.0.0 (Corewise %s)\n", cw_version());
    printf("Number Hardware Counters : %d\n%s\n", PAPI_num_hwctrs(), RULE);
    printf("    Name        Code    %sDeriv Quantities (measure -e describes them)\n",
           only_available ? "" : "Avail ");
}

static int list_all(struct listing_wishes wishes)
{
    struct preset_totals tally = {0};
    print_heading(wishes.only_available);
    for (int code = PAPI_PRESET_MASK; preset_of(code); code++)
        list_preset(code, wishes, &tally);
    printf("%s\nOf %d possible events, %d are available, of which %d %s derived.\n", RULE,
           tally.listed, tally.available, tally.derived, tally.derived == 1 ? "is" : "are");
    if (!tally.available && PAPI_query_event(PAPI_TOT_INS) < 0) {
        fflush(stdout);
        PAPI_perror("PAPI_TOT_INS");
    }
    return EXIT_SUCCESS;
}

static int explain(const char *name)
{
    int code;
    PAPI_event_info_t info;
    if (PAPI_event_name_to_code(name, &code) < 0 || PAPI_get_event_info(code, &info) < 0) {
        PAPI_perror("papi_avail");
        return EXIT_FAILURE;
    }
    if (preset_of(code)) {
        print_heading(false);
        list_preset(code, (struct listing_wishes){.in_detail = true}, &(struct preset_totals){0});
    } else {
        puts(info.symbol);
        print_details(&info, true);
    }
    fflush(stdout);
    if (PAPI_query_event(code) < 0)
        PAPI_perror(name);
    return EXIT_SUCCESS;
}

/* Such an option's value is beyond the letters. */
enum { KIND_SHIFT = 8 };
#define KIND_OPTION(name, kind)                                                                    \
    {                                                                                              \
        name, no_argument, NULL, PAPI_PRESET_BIT_##kind << KIND_SHIFT                              \
    }

int main(int argc, char **argv)
{
    static const struct option options[] = {{"avail", no_argument, NULL, 'a'},
                                            {"check", no_argument, NULL, 'c'},
                                            {"detail", no_argument, NULL, 'd'},
                                            {"help", no_argument, NULL, 'h'},
                                            KIND_OPTION("br", BR),
                                            KIND_OPTION("cache", CACH),
                                            KIND_OPTION("cnd", CND),
                                            KIND_OPTION("fp", FP),
                                            KIND_OPTION("idl", IDL),
                                            KIND_OPTION("ins", INS),
                                            KIND_OPTION("l1", L1),
                                            KIND_OPTION("l2", L2),
                                            KIND_OPTION("l3", L3),
                                            KIND_OPTION("mem", MEM),
                                            KIND_OPTION("msc", MSC),
                                            KIND_OPTION("tlb", TLB),
                                            {0}};
    struct listing_wishes wishes = {0};
    const char *name = NULL;
    for (int letter; (letter = getopt_long(argc, argv, "acde:h", options, NULL)) != -1;) {
        if (letter == 'h' || letter == '?') {
            fputs(USAGE, letter == 'h' ? stdout : stderr);
            return letter == 'h' ? EXIT_SUCCESS : EXIT_FAILURE;
        }
        name = letter == 'e' ? optarg : name;
        wishes.only_available |= letter == 'a' || letter == 'c';
        wishes.in_detail |= letter == 'd';
        wishes.kinds |= (unsigned)letter >> KIND_SHIFT;
    }
    /* PAPI's own goes on too. */
    if (optind < argc)
        fprintf(stderr, "papi_avail: ignoring '%s'; name an event with -e\n", argv[optind]);
    if (PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT) {
        PAPI_perror("papi_avail");
        return EXIT_FAILURE;
    }
    int status = name ? explain(name) : list_all(wishes);
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    fputs("papi_avail: cannot write the output\n", stderr);
    return EXIT_FAILURE;
}
