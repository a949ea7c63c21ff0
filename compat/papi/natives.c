#include "natives.h"

#include <pthread.h>
#include <stdlib.h>
#include <strings.h>

#include "energy.h"

enum { MOST_NATIVES = 65536 };

static struct arena arena;
static struct native_event *natives[MOST_NATIVES];
/* Older programs begin a walk at the bare mask, so the first listed event has that code too. */
static _Atomic unsigned native_count = 1;
static struct component_events listed[COMPONENT_COUNT];

const struct native_event *native_of(int code)
{
    unsigned index = (unsigned)(code ^ PAPI_NATIVE_MASK);
    if (!index)
        index = (unsigned)(natives_of_component(CORE_COMPONENT)->first ^ PAPI_NATIVE_MASK);
    return index < native_count ? natives[index] : NULL;
}

int cpu_list_of(unsigned cpu, struct cpu_list *cpus)
{
    const struct cw_machine *machine;
    int status = engine->machine(&machine);
    if (status < 0)
        return fail_with(status);
    const struct machine_cpu *found = machine_cpu(machine, cpu);
    if (!found)
        return fail_because(PAPI_EINVAL, "CPU %u %s", cpu, machine_why_no_cpu(machine, cpu));
    *cpus = (struct cpu_list){(unsigned *)&found->os_index, 1};
    return PAPI_OK;
}

/* Takes libpfm4's :cpu=N out of a name. */
static int cut_cpu(char *name, struct cpu_list *cpus)
{
    static const char KEY[] = ":cpu=";
    char *key = strcasestr(name, KEY), *end;
    if (!key)
        return PAPI_OK;
    const char *digits = key + strlen(KEY);
    unsigned long cpu = strtoul(digits, &end, 10);
    if (end == digits || (*end && *end != ':') || cpu > INT_MAX)
        return fail_because(PAPI_EATTR, "cpu= needs the number of a CPU");
    memmove(key, end, strlen(end) + 1);
    return cpu_list_of((unsigned)cpu, cpus);
}

static const char *without_component(const char *name)
{
    static const char *const prefixes[] = {"perf_event:::", "perf_event_uncore:::"};
    for (size_t i = 0; i < LENGTH(prefixes); i++)
        if (strncasecmp(name, prefixes[i], strlen(prefixes[i])) == 0)
            return name + strlen(prefixes[i]);
    return name;
}

static int translate(struct arena *scratch, const char *name, struct native_event *event)
{
    char *typed = arena_strdup(scratch, without_component(name));
    *event = (struct native_event){.symbol = arena_strdup(scratch, name)};
    if (!typed || !event->symbol)
        return fail(PAPI_ENOMEM);
    TRY(cut_cpu(typed, &event->cpus));
    struct energy_event energy = {0};
    TRY(energy_find(typed, &energy));
    event->typed = energy.quantity ? energy.quantity : typed;
    int status = engine->describe(scratch, event->typed, &event->facts);
    if (status < 0)
        return fail_with(status);
    event->component = energy.package.count                        ? RAPL_COMPONENT
                       : energy.quantity || event->facts.is_shared ? UNCORE_COMPONENT
                                                                   : CORE_COMPONENT;
    event->cpus = energy.package.count ? energy.package : event->cpus;
    event->facts.unit = energy.quantity ? energy.unit : event->facts.unit;
    event->factor = energy.per_joule;
    return PAPI_OK;
}

/* Gives the index. The caller has the lock. */
static int find_or_add(const char *name)
{
    for (unsigned index = 1, count = native_count; index < count; index++)
        if (strcmp(natives[index]->symbol, name) == 0)
            return (int)index;
    if (native_count == MOST_NATIVES)
        return fail(PAPI_ECOUNT);
    struct arena scratch = {0};
    struct native_event *event = ARENA_NEW(&scratch, struct native_event, 1);
    int status = event ? translate(&scratch, name, event) : fail(PAPI_ENOMEM);
    if (status < 0) {
        arena_release(&scratch);
        return status;
    }
    arena_adopt(&arena, &scratch);
    natives[native_count] = event;
    return (int)native_count++;
}

int native_code(const char *name, int *code)
{
    if (strnlen(name, PAPI_HUGE_STR_LEN) == PAPI_HUGE_STR_LEN)
        return fail_because(PAPI_ENOEVNT, "no event has so long a name");
    pthread_mutex_lock(&table_locks.natives);
    int index = find_or_add(name);
    pthread_mutex_unlock(&table_locks.natives);
    TRY(index);
    *code = PAPI_NATIVE_MASK | index;
    return PAPI_OK;
}

struct listing_ends {
    struct native_event *last[COMPONENT_COUNT];
};

static void enlist(struct listing_ends *ends, int index)
{
    struct native_event *event = natives[index], **last = &ends->last[event->component];
    if (event->facts.has_gap || event->next || event == *last ||
        strlen(event->symbol) >= PAPI_MAX_STR_LEN)
        return;
    *(*last ? &(*last)->next : &listed[event->component].first) = PAPI_NATIVE_MASK | index;
    *last = event;
    listed[event->component].count++;
}

/* Programs take the first few events for the CPU's, so those that the kernel counts come last. */
static void list_names(struct listing_ends *ends, const struct name_listing *listing)
{
    int *postponed = ARENA_NEW(&arena, int, listing->event_count);
    size_t postponed_count = 0;
    for (size_t i = 0; postponed && i < listing->event_count; i++) {
        int index = find_or_add(listing->events[i].name);
        if (index < 0)
            continue;
        struct name_facts *facts = &natives[index]->facts;
        if (listing->events[i].about)
            facts->about = listing->events[i].about;
        if (facts->needs_no_pmu)
            postponed[postponed_count++] = index;
        else
            enlist(ends, index);
    }
    for (size_t i = 0; i < postponed_count; i++)
        enlist(ends, postponed[i]);
}

static void list_all(void)
{
    struct listing_ends ends = {0};
    struct name_listing listing;
    pthread_mutex_lock(&table_locks.natives);
    if (engine && engine->list(&arena, &listing) >= 0) {
        listed[CORE_COMPONENT].pmus = listing.core_pmus;
        listed[CORE_COMPONENT].pmu_count = listing.core_pmu_count;
        listed[UNCORE_COMPONENT].pmus = listing.shared_pmus;
        listed[UNCORE_COMPONENT].pmu_count = listing.shared_pmu_count;
        list_names(&ends, &listing);
        char name[PAPI_MAX_STR_LEN];
        for (size_t i = 0; energy_name(i, name); i++) {
            int index = find_or_add(name);
            if (index >= 0)
                enlist(&ends, index);
        }
    }
    pthread_mutex_unlock(&table_locks.natives);
}

const struct component_events *natives_of_component(enum component_index component)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, list_all);
    return &listed[component];
}
