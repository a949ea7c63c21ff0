#include "events/pmu.h"

#include <ctype.h>
#include <fnmatch.h>
#include <limits.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "events/names.h"
#include "support/text.h"

int pmus_list(struct arena *arena, const struct cw_machine *machine, struct pmus *pmus)
{
    *pmus = (struct pmus){.arena = arena, .machine = machine};
    const char **names;
    size_t count;
    if (machine_list_folder(machine, arena, PMU_FOLDER, &names, &count) < 0)
        return 0;
    if (!(pmus->items = ARENA_NEW(arena, struct pmu, count)))
        return error_no_memory();
    for (; pmus->count < count; pmus->count++)
        pmus->items[pmus->count] = (struct pmu){.name = names[pmus->count], .all = pmus};
    return 0;
}

static char *read_exactly(const struct pmu *pmu, struct arena *arena, const char *folder,
                          const char *name)
{
    char path[PATH_MAX], *text;
    snprintf(path, sizeof path, PMU_FOLDER "/%s/%s%s%s", pmu->name, folder, *folder ? "/" : "",
             name);
    return machine_read_file(pmu->all->machine, arena, path, &text) < 0 ? NULL : text_trim(text);
}

char *pmu_read(const struct pmu *pmu, struct arena *arena, const char *folder, const char *name)
{
    char lower[NAME_MAX + 1];
    size_t length = strlen(name);
    if (pmu->assumed || !length || length >= sizeof lower || *name == '.' || strchr(name, '/'))
        return NULL;
    for (size_t i = 0; i <= length; i++)
        lower[i] = (char)tolower((unsigned char)name[i]);
    char *text = read_exactly(pmu, arena, folder, name);
    return text || strcmp(lower, name) == 0 ? text : read_exactly(pmu, arena, folder, lower);
}

void pmu_list_names(const struct pmu *pmu, struct arena *arena, const char *folder,
                    const char ***names, size_t *count)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, PMU_FOLDER "/%s/%s", pmu->name, folder);
    size_t listed;
    if (machine_list_folder(pmu->all->machine, arena, path, names, &listed) < 0)
        listed = 0;
    *count = 0;
    for (size_t i = 0; i < listed; i++)
        if (!strchr((*names)[i], '.'))
            (*names)[(*count)++] = (*names)[i];
}

const char *pmu_format(struct pmu *pmu, const char *term)
{
    for (size_t i = 0; i < pmu->format_count; i++)
        if (strcasecmp(pmu->formats[i].term, term) == 0)
            return pmu->formats[i].bits;
    if (pmu->assumed)
        return NULL;
    struct arena *arena = pmu->all->arena;
    struct term_format format = {arena_strdup(arena, term), pmu_read(pmu, arena, "format", term)};
    /* If memory runs out, the term is only read again next time. */
    if (format.term)
        ARENA_PUSH(arena, pmu->formats, pmu->format_count, format);
    return format.bits;
}

static int read_cpus(struct pmu *pmu, const char *file, struct idset *set)
{
    const char *text = pmu_read(pmu, pmu->all->arena, "", file);
    int result = text && *text ? idset_add_text(pmu->all->arena, set, text) : 0;
    return result < 0 ? error_prefix(result, PMU_FOLDER "/%s/%s", pmu->name, file) : 0;
}

static int load(struct pmu *pmu)
{
    if (pmu->loaded)
        return 0;
    const char *text = pmu_read(pmu, pmu->all->arena, "", "type");
    uint64_t type;
    if (!text || !text_to_u64(text, &type) || type > UINT32_MAX)
        return error_set(EINVAL, PMU_FOLDER "/%s/type does not hold a number", pmu->name);
    pmu->type = (uint32_t)type;
    TRY(read_cpus(pmu, "cpus", &pmu->cpus));
    pmu->core = strcmp(pmu->name, "cpu") == 0 || idset_count(&pmu->cpus) > 0;
    pmu->has_no_cpus = !pmu->core && pmu_read(pmu, pmu->all->arena, "", "cpus");
    if (!pmu->core)
        TRY(read_cpus(pmu, "cpumask", &pmu->owners));
    pmu->loaded = true;
    return 0;
}

bool pmu_is_shared(const struct pmu *pmu)
{
    return pmu->assumed ? !pmu->core : idset_count(&pmu->owners) > 0;
}

bool pmu_name_matches(const char *pattern, const char *name)
{
    char family[NAME_MAX + 1], choice[NAME_MAX + 1];
    snprintf(family, sizeof family, "%.*s", (int)pmu_family_length(name), name);
    do {
        size_t length = strcspn(pattern, "|");
        snprintf(choice, sizeof choice, "%.*s", (int)length, pattern);
        if (fnmatch(choice, name, FNM_CASEFOLD) == 0 || strcasecmp(choice, family) == 0)
            return true;
        pattern += length;
    } while (*pattern++);
    return false;
}

int pmus_matching(struct pmus *pmus, struct arena *arena, const char *pattern,
                  struct pmu_list *list)
{
    for (struct pmu *pmu = pmus->items; pmu < pmus->items + pmus->count; pmu++) {
        if (!pmu_name_matches(pattern, pmu->name))
            continue;
        TRY(load(pmu));
        if (!pmu->has_no_cpus)
            TRY(ARENA_PUSH(arena, list->items, list->count, pmu));
    }
    return 0;
}

static int by_first_cpu(const void *left, const void *right)
{
    const struct pmu *a = *(struct pmu *const *)left, *b = *(struct pmu *const *)right;
    return idset_next(&a->cpus, -1) - idset_next(&b->cpus, -1);
}

int pmus_cores(struct pmus *pmus, struct arena *arena, struct pmu_list *list)
{
    for (struct pmu *pmu = pmus->items; pmu < pmus->items + pmus->count; pmu++) {
        /* A server has hundreds of uncore PMUs, which need not be read for this. */
        if (text_starts_with(pmu->name, "uncore_") || text_starts_with(pmu->name, "amd_"))
            continue;
        TRY(load(pmu));
        if (pmu->core)
            TRY(ARENA_PUSH(arena, list->items, list->count, pmu));
    }
    /* On a hybrid, cpu_core goes before cpu_atom, as their CPUs do. */
    if (list->count)
        qsort(list->items, list->count, sizeof *list->items, by_first_cpu);
    return 0;
}

static bool is_expected(const struct cpu_model *model, const struct pmu_class *class)
{
    if (!class->generic)
        return true;
    for (size_t i = 0; i < model->class_count; i++)
        if (!model->classes[i].generic && !model->classes[i].reach)
            return false;
    return !class->reach;
}

static int assume(struct pmus *pmus, const struct pmu_class *class)
{
    for (size_t i = 0; i < pmus->count; i++)
        if (pmu_name_matches(class->pattern, pmus->items[i].name) &&
            (class->reach || !strchr(class->pattern, '|')))
            return 0;
    struct pmu *pmu = ARENA_APPEND(pmus->arena, pmus->items, pmus->count);
    const char *name = arena_strndup(pmus->arena, class->pattern, strcspn(class->pattern, "|"));
    if (!pmu || !name)
        return error_no_memory();
    *pmu = (struct pmu){.name = name,
                        .type = PERF_TYPE_RAW,
                        .core = !class->reach,
                        .assumed = class,
                        .all = pmus,
                        .loaded = true,
                        .formats = class->formats,
                        .format_count = class->format_count};
    return 0;
}

int pmus_assume(struct pmus *pmus, const struct cpu_model *model)
{
    pmus->items = NULL;
    pmus->count = 0;
    pmus->assumed = true;
    for (size_t i = 0; i < model->class_count; i++)
        if (is_expected(model, &model->classes[i]))
            TRY(assume(pmus, &model->classes[i]));
    unsigned kind = 0;
    for (struct pmu *pmu = pmus->items; pmu < pmus->items + pmus->count; pmu++) {
        const struct domain *domain = pmu->core ? machine_domain(pmus->machine, 'K', kind++) : NULL;
        if (domain)
            TRY(idset_add_list(pmus->arena, &pmu->cpus, &domain->online));
    }
    return 0;
}
