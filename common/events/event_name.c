#include "events/event_name.h"

#include "events/pfm.h"
#include "events/table_event.h"

static int encode_own_name(const struct encoder *encoder, const char *name,
                           struct encoding *encoding)
{
    const struct generic_event *generic = generic_event_named(name);
    if (generic) {
        TRY(encode_generic(encoder, generic, encoding));
        return 1;
    }
    TRY(catalog_need(encoder->catalog, CATALOG_PMUS));
    const struct cpu_event *defined = cpu_model_event(&encoder->catalog->model, name);
    uint64_t raw;
    if (defined) {
        TRY(encode_defined(encoder, defined, encoding));
        TRY(encode_table_name(encoder, defined->name, encoding));
    } else if (raw_code_parse(name, &raw)) {
        TRY(encode_on_named_pmu(encoder, "cpu", name, encoding));
    } else {
        int found = encode_table_name(encoder, name, encoding);
        return found ? found : encode_sysfs_name(encoder, name, encoding);
    }
    return 1;
}

int encode_name(const struct encoder *encoder, const char *name, struct encoding *encoding)
{
    int found = encode_own_name(encoder, name, encoding);
    return found ? found : encode_pfm_name(encoder, name, encoding);
}
