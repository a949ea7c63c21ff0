#include "experiments/versus.h"

#include <errno.h>
#include <stdlib.h>
#include <wordexp.h>

#include <corewise/base.h>

#include "cli/message.h"
#include "launch/image.h"
#include "launch/start.h"
#include "support/text.h"

/* No shell is started for it, since that would be measured on one side only. */
static char **words_of(const char *command)
{
    const char *shown = allocated(text_printable(&lasting, command));
    wordexp_t split;
    int error = wordexp(command, &split, WRDE_NOCMD);
    if (error == WRDE_BADCHAR || error == WRDE_CMDSUB)
        die_usage("--versus '%s' needs a shell; run both sides with sh -c '...'", shown);
    if (error)
        die_usage("--versus takes words as a shell reads them; check the quotes in '%s'", shown);
    if (!split.we_wordc)
        die_usage("--versus needs a command");
    char **words = NEW(char *, split.we_wordc + 1);
    for (size_t i = 0; i < split.we_wordc; i++)
        words[i] = allocated(arena_strdup(&lasting, split.we_wordv[i]));
    wordfree(&split);
    size_t name_length = strcspn(words[0], "=/");
    if (words[0][name_length] == '=')
        die_usage("--versus '%s' starts with a variable; put env before it, and before the program",
                  shown);
    return words;
}

/* Without quotes, an argument of the other command is taken for the program. */
static void refuse_if_unquoted(const struct variant *first, const struct variant *last)
{
    char path[PATH_MAX];
    if (last->words[1] || strchr(first->words[0], '/') || first->prepare ||
        ranks_want_launcher(&first->placement.ranks) || image_find(first->words[0], path))
        return;
    int status = start_explain(first->words[0], ENOENT);
    say_error("%s", cw_last_error());
    say_error("%s", options_quoting_hint("versus", last->words[0], first->words[0]));
    exit(status);
}

void versus_plan(struct experiment *experiment, const struct texts *commands,
                 const struct texts *preparations)
{
    const struct variant first = experiment->variants[0];
    size_t count = commands->count + 1;
    if (!first.words)
        die_usage("--versus needs a program to compare with, as in: measure --versus ./new ./old");
    if (count > MOST_LISTED_VARIANTS)
        die_usage("--versus compares at most %d sides", MOST_LISTED_VARIANTS);
    if (preparations->count > 1 && preparations->count != count)
        die_usage("give --prepare once, or once for each of the %zu sides", count);
    experiment->variants = NEW(struct variant, count);
    experiment->variant_count = count;
    experiment->is_comparison = true;
    for (size_t i = 0; i < count; i++) {
        struct variant *variant = &experiment->variants[i];
        char *letter = NEW(char, SIDE_LETTER_SIZE);
        side_letter(i, letter);
        *variant = first;
        variant->label = letter;
        if (i)
            variant->words = words_of(commands->items[i - 1]);
        if (preparations->count > 1)
            variant->prepare = preparations->items[i];
    }
    refuse_if_unquoted(&first, &experiment->variants[count - 1]);
}
