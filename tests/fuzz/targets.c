/* libFuzzer's entry. It runs in the source's top folder, and FUZZ_TARGET names the targets. */
#include <string.h>

#include "fuzz.h"

static const struct {
    const char *name;
    void (*run)(struct input input);
} targets[] = {
    {"expression", fuzz_expression},
    {"formula", fuzz_formula},
    {"hosts", fuzz_hosts},
    {"rule", fuzz_rule},
    {"events", fuzz_events},
    {"group", fuzz_group},
    {"cpu", fuzz_cpu},
    {"sysfs", fuzz_sysfs},
    {"table", fuzz_table},
    {"result", fuzz_result},
    {"ledger", fuzz_ledger},
#ifdef WITH_SAMPLES
    {"samples", fuzz_samples},
#endif
};

bool accepted(int result)
{
    PROMISE(result >= 0 || *cw_last_error());
    error_record("%s", "");
    return result >= 0;
}

const struct cw_machine *sample_machine(enum sample sample)
{
    static const char *const paths[SAMPLE_COUNT] = {
        [SAMPLE_SERVER] = "tests/machines/icelake-2x36.xml",
        [SAMPLE_HYBRID] = "tests/machines/hybrid-4p8e.xml",
        [SAMPLE_ARM] = "tests/machines/neoverse-n1.xml",
        [SAMPLE_GPUS] = "tests/machines/zen3-gpus.xml",
        [SAMPLE_HOLES] = "tests/machines/holes.xml",
    };
    static struct cw_machine *machines[SAMPLE_COUNT];
    unsigned flags = MACHINE_CACHES | MACHINE_KINDS | MACHINE_DEVICES;
    PROMISE(machines[sample] || machine_load(paths[sample], flags, &machines[sample]) >= 0);
    return machines[sample];
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    const char *chosen = getenv("FUZZ_TARGET");
    bool found = false;
    for (size_t i = 0; chosen && i < LENGTH(targets); i++) {
        if (!strstr(chosen, targets[i].name))
            continue;
        struct arena arena = {0};
        char *text = arena_alloc(&arena, size + 1, 1);
        PROMISE(text);
        targets[i].run((struct input){memcpy(text, bytes, size), size, &arena});
        arena_release(&arena);
        found = true;
    }
    PROMISE(found);
    return 0;
}
