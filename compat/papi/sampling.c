/* PAPI_overflow() and the histograms of PAPI_profil(). The static calls up top run in a signal. */
#include <stdlib.h>

#include "event_sets.h"

/* An overflow vector has a bit for each member. */
enum { MOST_OVERFLOWING = 64 };
/* A region's scale is a fraction of this, in buckets for each byte of code. */
enum { SCALE_SHIFT = 17, CATCH_ALL_SCALE = 2 };

static unsigned random_16_bits(void)
{
    static unsigned state;
    return __atomic_add_fetch(&state, 0x9e3779b9U, __ATOMIC_RELAXED) >> 16;
}

static size_t bucket_size(int flags)
{
    return flags & PAPI_PROFIL_BUCKET_64 ? 8 : flags & PAPI_PROFIL_BUCKET_32 ? 4 : 2;
}

/* That of the last region to start before the address, or else the one for all the rest. */
static void *bucket_of(const struct member_overflow *profile, uintptr_t address)
{
    const PAPI_sprofil_t *regions = profile->regions ? profile->regions : &profile->region;
    size_t size = bucket_size(profile->profile_flags);
    void *bucket = NULL, *rest = NULL;
    uintptr_t best = 0;
    for (const PAPI_sprofil_t *region = regions; region < regions + profile->region_count;
         region++) {
        uintptr_t start = (uintptr_t)region->pr_off, scaled;
        if (!start && region->pr_scale == CATCH_ALL_SCALE) {
            rest = region->pr_base;
        } else if (start >= best && address >= start &&
                   !__builtin_mul_overflow(address - start, region->pr_scale, &scaled) &&
                   scaled >> SCALE_SHIFT < region->pr_size / size) {
            bucket = (char *)region->pr_base + (scaled >> SCALE_SHIFT) * size;
            best = start;
        }
    }
    return bucket ? bucket : rest;
}

/* Each sample stands for one whole threshold, so PAPI_PROFIL_WEIGHTED changes nothing. */
static void add_sample(const struct member_overflow *profile, void *address)
{
    void *bucket = bucket_of(profile, (uintptr_t)address);
    int flags = profile->profile_flags;
    if (!bucket || (flags & PAPI_PROFIL_RANDOM && random_16_bits() <= USHRT_MAX / 4))
        return;
    size_t size = bucket_size(flags);
    uint64_t count = 0;
    memcpy(&count, bucket, size); /* both of our architectures are little-endian */
    if (count == UINT64_MAX >> (64 - 8 * size) ||
        (flags & PAPI_PROFIL_COMPRESS && random_16_bits() < count))
        return;
    count++;
    memcpy(bucket, &count, size);
}

static void overflow(const struct papi_event_set *set, int index, void *address, void *context)
{
    const struct member_overflow *wish = &set->selection.members[index].overflow;
    if (wish->region_count)
        add_sample(wish, address);
    else
        set->handler(set->handle, address, (long long)(1ULL << index), context);
}

/* A tick makes up for each threshold that has gone by, so the rate is right at any interval. */
static void poll_members(struct papi_event_set *set, void *address, void *context)
{
    long long values[MOST_MEMBERS], due[MOST_OVERFLOWING] = {0};
    int handle = set->handle;
    if (!set->running || selection_read(&set->selection, READ_STRICTLY, values) < 0)
        return;
    /* All is settled before the first call, as a handler may reset the set. */
    for (int i = 0; i < set->selection.count; i++) {
        struct member_overflow *wish = &set->selection.members[i].overflow;
        if (wish->is_polled && values[i] > wish->polled_at) {
            due[i] = (values[i] - wish->polled_at) / wish->threshold;
            wish->polled_at += due[i] * wish->threshold;
        }
    }
    for (int i = 0; i < MOST_OVERFLOWING; i++) {
        while (due[i]--) {
            overflow(set, i, address, context);
            if (event_set_find(handle, RUNNING, &set) < 0)
                return;
        }
    }
}

static void on_overflow(void *selection, int tag, void *address, void *context)
{
    struct papi_event_set *set =
        (void *)((char *)selection - offsetof(struct papi_event_set, selection));
    /* After a shutdown, the program may have freed what its handler and its profile use. */
    if (handle_peek(set->handle) != set)
        handles_stop_retired();
    else if (tag == POLL_TAG)
        poll_members(set, address, context);
    else
        overflow(set, tag, address, context);
}

static void on_borrowed_overflow(int handle, int code, void *address, void *context)
{
    const struct papi_event_set *set = handle_peek(handle);
    int index = set ? selection_index(&set->selection, code) : -1;
    if (index >= 0 && set->selection.members[index].overflow.threshold)
        overflow(set, index, address, context);
}

static int ask_site(struct papi_event_set *set, const struct event_selection *draft, int index)
{
    struct member_overflow wish = draft->members[index].overflow;
    struct set_member *member = &set->selection.members[index];
    TRY(selection_check_borrowing(draft));
    TRY(borrowed_sets_overflow(&set->selection.borrowed, set->handle, member->code, wish.threshold,
                               wish.is_polled ? PAPI_OVERFLOW_FORCE_SW : 0, on_borrowed_overflow));
    wish.is_polled = false;
    member->overflow = wish;
    return PAPI_OK;
}

static int ask(int handle, int code, struct member_overflow wish, PAPI_overflow_handler_t handler)
{
    struct papi_event_set *set;
    TRY(event_set_find(handle, STOPPED, &set));
    int index = selection_index(&set->selection, code);
    if (index < 0)
        return fail_because(PAPI_ENOEVNT, "the event is not in the set");
    struct event_selection draft = set->selection;
    struct set_member *member = &draft.members[index];
    if (wish.threshold < 0 || (!wish.threshold && !member->overflow.threshold))
        return fail(PAPI_EINVAL);
    if (wish.threshold && index >= MOST_OVERFLOWING)
        return fail_because(PAPI_ECOUNT, "only a set's first %d events can overflow",
                            MOST_OVERFLOWING);
    if (wish.threshold && member->sign && !wish.is_polled)
        return fail_because(PAPI_EINVAL, "a derived event needs PAPI_OVERFLOW_FORCE_SW");
    member->overflow = wish.threshold ? wish : (struct member_overflow){0};
    draft.on_overflow = on_overflow;
    draft.poll_ns = defaults.poll_ns;
    TRY(member->piece == NO_PIECE ? ask_site(set, &draft, index)
                                  : selection_replace(&set->selection, &draft));
    if (wish.threshold && handler)
        set->handler = handler;
    return PAPI_OK;
}

int PAPI_overflow(int handle, int code, int threshold, int flags, PAPI_overflow_handler_t handler)
{
    if (threshold > 0 && !handler)
        return fail(PAPI_EINVAL);
    struct member_overflow wish = {threshold, .is_polled = flags & PAPI_OVERFLOW_FORCE_SW};
    return ask(handle, code, wish, handler);
}

int PAPI_get_overflow_event_index(int handle, long long vector, int *indexes, int *count)
{
    if (!vector || !indexes || !count || *count < 1)
        return fail(PAPI_EINVAL);
    struct papi_event_set *set;
    TRY(event_set_find(handle, EXISTS, &set));
    if (!set->selection.count)
        return fail(PAPI_EINVAL);
    int found = 0;
    for (int i = 0; i < set->selection.count && i < MOST_OVERFLOWING && found < *count; i++)
        if ((unsigned long long)vector >> i & 1)
            indexes[found++] = i;
    *count = found;
    return PAPI_OK;
}

static int ask_for_profile(int handle, int code, struct member_overflow wish)
{
    const PAPI_sprofil_t *regions = wish.regions ? wish.regions : &wish.region;
    int flags = wish.profile_flags, buckets = flags & PAPI_PROFIL_BUCKETS;
    if (flags & (PAPI_PROFIL_DATA_EAR | PAPI_PROFIL_INST_EAR))
        return fail_because(PAPI_ENOSUPP, "only Itanium has event address registers");
    if (flags < 0 || flags >= 2 * PAPI_PROFIL_FORCE_SW || buckets & (buckets - 1) ||
        (wish.threshold && wish.region_count < 1))
        return fail(PAPI_EINVAL);
    for (int i = 0; wish.threshold && i < wish.region_count; i++)
        if (!regions[i].pr_base)
            return fail(PAPI_EINVAL);
    wish.is_polled = flags & PAPI_PROFIL_FORCE_SW;
    return ask(handle, code, wish, NULL);
}

int PAPI_sprofil(PAPI_sprofil_t *regions, int count, int handle, int code, int threshold, int flags)
{
    return ask_for_profile(handle, code,
                           (struct member_overflow){threshold, .regions = regions,
                                                    .region_count = regions ? count : 0,
                                                    .profile_flags = flags});
}

int PAPI_profil(void *buckets, unsigned size, vptr_t start, unsigned scale, int handle, int code,
                int threshold, int flags)
{
    return ask_for_profile(handle, code,
                           (struct member_overflow){threshold,
                                                    .region = {buckets, size, start, scale},
                                                    .region_count = 1, .profile_flags = flags});
}
