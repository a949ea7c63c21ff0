#include "experiments/preview.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/param.h>

#include "cli/launcher.h"
#include "cli/load_machine.h"
#include "cli/message.h"
#include "launch/image.h"
#include "machine/expression.h"
#include "report/report.h"
#include "support/csv.h"
#include "support/json.h"
#include "support/text.h"

struct cw_machine *preview_machine(struct invocation *invocation, unsigned flags)
{
    const struct rank_options *ranks = &invocation->placement.ranks;
    const char *input = invocation->common.input;
    if (!ranks->dry_run && !invocation->word_count)
        die_usage("name the program to run, or add --dry-run to see the placements");
    if (input && !ranks->dry_run && !ranks_want_launcher(ranks))
        die_usage("no program can run on a saved machine; --dry-run lists the placements for it");
    invocation->common.input = NULL;
    invocation->front_end_options = PHRASE("%s input", invocation->front_end_options);
    /* Ranks are placed within the job's cpuset, whatever our own mask. */
    flags |= ranks_want_launcher(ranks) ? MACHINE_WHOLE_CPUSET : 0;
    return load_machine(input, flags | placement_options_needs(&invocation->placement));
}

/* Just "pin" if that finds the one which was installed with us. */
static const char *name_of_pin(void)
{
    char self[PATH_MAX], ours[PATH_MAX], found[PATH_MAX], theirs[PATH_MAX];
    if (!realpath("/proc/self/exe", self))
        return "pin";
    const char *beside = PHRASE("%.*s/pin", (int)(strrchr(self, '/') - self), self);
    bool is_on_path = realpath(beside, ours) && image_find("pin", found) &&
                      realpath(found, theirs) && strcmp(ours, theirs) == 0;
    return is_on_path || !image_find(beside, found) ? "pin" : beside;
}

const char *pin_command_of(const struct variant *variant)
{
    const struct placement_options *placement = &variant->placement;
    struct texts words = {0};
    texts_add(&words, name_of_pin());
    options_spell(&words, rank_option_specs, &placement->ranks, "dry-run escaped");
    if (placement->cpus) {
        texts_add(&words, "-c");
        texts_add(&words, placement->cpus);
    }
    options_spell(&words, placement_option_specs, placement, "audit");
    for (size_t i = 0; i < variant->variables.count; i++)
        texts_add(&words, PHRASE("--env=%s", variant->variables.items[i]));
    if (variant->words && **variant->words == '-')
        texts_add(&words, "--");
    for (char **word = variant->words; word && *word; word++)
        texts_add(&words, *word);
    APPEND(words.items, words.count);
    return allocated(text_printable_shell_line(&lasting, words.items));
}

struct previewed_variant {
    const char *label, *purpose, *command;
    const char *cpus; /* on a host; NULL where the launcher decides */
};

struct preview {
    struct previewed_variant *items;
    size_t count;
    bool is_sweep;
    unsigned runs;
};

static const char *cpus_of(const struct cw_machine *machine,
                           const struct placement_options *placement)
{
    const struct rank_options *ranks = &placement->ranks;
    bool is_divided = ranks->threads || ranks->per_domain || ranks->per_rank;
    unsigned hosts = ranks_want_launcher(ranks) ? launcher_hosts(ranks).count : 1;
    if (is_divided ? !hosts : !placement->cpus)
        return NULL;
    struct cpu_list whole, *shares = &whole;
    unsigned count = is_divided && ranks->count ? (ranks->count + hosts - 1) / hosts : 1;
    if (is_divided)
        shares = ranks_divide(&lasting, ranks, placement->cpus, machine, count);
    else
        or_die(expression_resolve(machine, &lasting, placement->cpus, &whole));
    struct idset cpus = {0};
    for (unsigned rank = 0; rank < count; rank++)
        or_die(idset_add_list(&lasting, &cpus, &shares[rank]));
    return allocated(idset_text(&lasting, &cpus));
}

static const char *shown_cpus(const struct previewed_variant *item)
{
    struct idset cpus = {0};
    if (!item->cpus)
        return "any";
    or_die(idset_add_text(&lasting, &cpus, item->cpus));
    return allocated(idset_stepped_text(&lasting, &cpus));
}

/* Whether a text has no room for the purposes and the CPUs side by side. */
static bool is_too_wide(const struct document *document, const struct preview *preview)
{
    enum { GUTTERS = 4 };
    size_t label = 0, purpose = 0, cpus = 0;
    for (size_t i = 0; i < preview->count; i++) {
        const struct previewed_variant *item = &preview->items[i];
        label = MAX(label, strlen(item->label));
        purpose = MAX(purpose, item->purpose ? strlen(item->purpose) : 0);
        cpus = MAX(cpus, strlen(shown_cpus(item)));
    }
    return !document->has_appendix && label + purpose + cpus + GUTTERS > document->width;
}

static struct grid *add_table(struct document *document, const struct preview *preview)
{
    struct grid *grid = document_add_grid(document, preview->is_sweep ? "Step" : "Placement",
                                          (const char *[]){"Means", "CPUs"}, 2);
    grid->columns[0].is_text = grid->columns[1].is_text = true;
    for (size_t i = 0; i < preview->count; i++)
        document_add_row(document, grid, preview->items[i].label);
    return grid;
}

static void describe_preview(struct document *document, const void *subject)
{
    const struct preview *preview = subject;
    document->title = preview->is_sweep ? "Steps of the sweep" : "Placements to try";
    document_add_fact(document, "Runs",
                      document_text(document, "%u for each of %zu %s%s; none was started.",
                                    preview->runs, preview->count,
                                    preview->is_sweep ? "step" : "placement",
                                    preview->count > 1 ? "s" : ""));
    struct grid *purposes = add_table(document, preview);
    struct grid *cpus = is_too_wide(document, preview) ? add_table(document, preview) : purposes;
    for (size_t i = 0; i < preview->count; i++) {
        purposes->rows[i].cells[0].text = preview->items[i].purpose;
        cpus->rows[i].cells[1].text = shown_cpus(&preview->items[i]);
    }
}

static int write_preview(FILE *stream, enum output_format format, const void *subject)
{
    const struct preview *preview = subject;
    if (format & DOCUMENT_FORMATS)
        return report_draw(stream, format, describe_preview, preview);
    json_t *variants = json_array();
    if (format == FORMAT_CSV)
        fputs("label,purpose,cpus,command\n", stream);
    for (size_t i = 0; i < preview->count; i++) {
        const struct previewed_variant *item = &preview->items[i];
        if (format == FORMAT_CSV)
            csv_write_row(
                stream, (const char *[]){item->label, item->purpose, item->cpus, item->command}, 4);
        variants = appended(variants,
                            json_pack("{ss ss? ss? ss}", "label", item->label, "purpose",
                                      item->purpose, "cpus", item->cpus, "command", item->command));
    }
    json_t *root = json_pack("{ss si si so}", "format", "corewise-variants", "version", 1, "runs",
                             (int)preview->runs, "variants", variants);
    if (format == FORMAT_JSON)
        return dump_document(stream, root, JSON_INDENT(2));
    json_decref(root);
    return 0;
}

int preview_variants(struct invocation *invocation, const struct cw_machine *machine,
                     const struct experiment *experiment)
{
    struct output output =
        common_options_output(&invocation->arena, &invocation->common, stdout, COMPARISON_FORMATS);
    struct preview preview = {NEW(struct previewed_variant, experiment->variant_count),
                              experiment->variant_count, experiment->variants->step,
                              experiment->repeats + experiment->warmups};
    for (size_t i = 0; i < preview.count; i++) {
        const struct variant *variant = &experiment->variants[i];
        const char *noun = ranks_want_launcher(&variant->placement.ranks) ? "rank" : "CPU";
        preview.items[i] = (struct previewed_variant){
            variant->label ? variant->label
                           : PHRASE("%u %s%s", variant->step, noun, variant->step > 1 ? "s" : ""),
            variant->purpose, pin_command_of(variant), cpus_of(machine, &variant->placement)};
    }
    or_die(output_write(&output, write_preview, &preview));
    return finish_stdout(EXIT_SUCCESS);
}
