/* Our declarations of libpfm4's interface agree with its own header. */
#include "events/pfm_abi.h"

#include <perfmon/pfmlib_perf_event.h>

#include "unit.h"

#define SAME_VALUE(name) assert_int_equal(LIBPFM_##name, PFM_##name)
#define SAME_PLACE(ours, theirs, member)                                                           \
    assert_int_equal(offsetof(struct ours, member), offsetof(theirs, member))
#define SAME_SIZE(ours, theirs)                                                                    \
    assert_int_equal(sizeof(struct ours), sizeof(theirs));                                         \
    SAME_PLACE(ours, theirs, size)

static void constants_agree(void **state)
{
    (void)state;
    SAME_VALUE(SUCCESS);
    SAME_VALUE(ERR_NOTSUPP);
    SAME_VALUE(ERR_NOTFOUND);
    SAME_VALUE(ERR_UMASK);
    SAME_VALUE(OS_NONE);
    SAME_VALUE(OS_PERF_EVENT);
    SAME_VALUE(PMU_TYPE_CORE);
    SAME_VALUE(PMU_TYPE_UNCORE);
    SAME_VALUE(PMU_TYPE_OS_GENERIC);
    SAME_VALUE(PLM3);
    SAME_VALUE(ATTR_UMASK);
    assert_in_range(PFM_PMU_MAX, 0, LIBPFM_PMU_LIMIT);
}

static void layouts_agree(void **state)
{
    (void)state;
    SAME_SIZE(libpfm_pmu, pfm_pmu_info_t);
    SAME_PLACE(libpfm_pmu, pfm_pmu_info_t, type);
    SAME_PLACE(libpfm_pmu, pfm_pmu_info_t, first_event);
    union {
        pfm_pmu_info_t theirs;
        struct libpfm_pmu ours;
    } pmu = {.theirs.is_present = 1};
    assert_true(pmu.ours.is_present);

    SAME_SIZE(libpfm_event, pfm_event_info_t);
    SAME_PLACE(libpfm_event, pfm_event_info_t, desc);
    SAME_PLACE(libpfm_event, pfm_event_info_t, pmu);
    SAME_PLACE(libpfm_event, pfm_event_info_t, nattrs);

    SAME_SIZE(libpfm_attribute, pfm_event_attr_info_t);
    SAME_PLACE(libpfm_attribute, pfm_event_attr_info_t, desc);
    SAME_PLACE(libpfm_attribute, pfm_event_attr_info_t, type);

    SAME_SIZE(libpfm_request, pfm_perf_encode_arg_t);
    SAME_PLACE(libpfm_request, pfm_perf_encode_arg_t, fstr);
    SAME_PLACE(libpfm_request, pfm_perf_encode_arg_t, idx);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(constants_agree),
        cmocka_unit_test(layouts_agree),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
