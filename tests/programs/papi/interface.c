/* Prints what the calls beyond plain counting give, in a form that no libpapi may differ in. */
#include <papi.h>
#include <string.h>
#include <sys/wait.h>

#include "work.h"

#define SHOW(call) printf("%s: %lld\n", #call, (long long)(call))

static const char FAULTS[] = "perf::PAGE-FAULTS", MAJOR[] = "perf::MAJOR-FAULTS";

static int new_set(void)
{
    int set = PAPI_NULL;
    PAPI_create_eventset(&set);
    PAPI_assign_eventset_component(set, 0);
    return set;
}

static void free_set(int set)
{
    SHOW(PAPI_cleanup_eventset(set));
    SHOW(PAPI_destroy_eventset(&set));
}

/* A library may add a few faults of its own. */
static long long stop_in_hundreds(int set)
{
    long long faults[2] = {0};
    return PAPI_stop(set, faults) == PAPI_OK ? faults[0] / 100 : -1;
}

static void ask_components(void)
{
    const PAPI_component_info_t *cpu = PAPI_get_component_info(0);
    SHOW(PAPI_num_components() > 1);
    SHOW(PAPI_get_component_info(PAPI_num_components()) == NULL);
    printf("%s %s\n", cpu->name, cpu->short_name);
    SHOW(cpu->disabled);
    SHOW(cpu->CmpIdx);
    SHOW(cpu->num_native_events > 0);
    SHOW(cpu->default_domain);
    SHOW(cpu->default_granularity);
    SHOW(cpu->available_granularities);
    SHOW(cpu->hardware_intr_sig);
    SHOW(cpu->hardware_intr && cpu->kernel_multiplex && cpu->cpu && cpu->inherit);
    SHOW(cpu->attach && cpu->attach_must_ptrace);
    SHOW(PAPI_get_component_index("perf_event"));
    SHOW(PAPI_get_component_index("perf_event_uncore"));
    SHOW(PAPI_get_component_index("sysdetect") > 0);
    SHOW(PAPI_get_component_index("nonsense"));
    SHOW(PAPI_disable_component(0));
    SHOW(PAPI_disable_component_by_name("perf_event"));
    SHOW(PAPI_num_hwctrs() == cpu->num_cntrs && PAPI_num_cmp_hwctrs(0) == cpu->num_cntrs);
    SHOW(PAPI_get_cmp_opt(PAPI_MAX_MPX_CTRS, NULL, 0) == cpu->num_mpx_cntrs);
    SHOW(PAPI_get_cmp_opt(PAPI_MAX_HWCTRS, NULL, 99));
}

static void describe_events(void)
{
    PAPI_event_info_t info;
    int code = PAPI_PRESET_MASK, presets = 1, natives = 0, lost = 0;
    SHOW(PAPI_get_event_info(PAPI_L2_DCM, &info));
    printf("%s %#x %d\n", info.symbol, info.event_code, info.component_index);
    SHOW(info.event_type & (PAPI_PRESET_BIT_L1 | PAPI_PRESET_BIT_L2 | PAPI_PRESET_BIT_CACH));
    SHOW(PAPI_get_event_info(PAPI_CSR_FAL, &info));
    SHOW(info.count);
    SHOW(PAPI_get_event_info(0, &info));
    SHOW(PAPI_get_event_info(PAPI_TOT_INS, NULL));
    SHOW(PAPI_get_event_component(PAPI_TOT_INS));
    SHOW(PAPI_enum_event(&code, PAPI_ENUM_FIRST));
    while (PAPI_enum_event(&code, PAPI_ENUM_EVENTS) == PAPI_OK)
        presets++;
    SHOW(presets);

    code = PAPI_NATIVE_MASK;
    SHOW(PAPI_enum_cmp_event(&code, PAPI_ENUM_FIRST, 99));
    for (int step = PAPI_ENUM_FIRST; natives < 10 && PAPI_enum_cmp_event(&code, step, 0) == PAPI_OK;
         step = PAPI_ENUM_EVENTS, natives++)
        lost += PAPI_get_event_info(code, &info) != PAPI_OK || !*info.symbol || !*info.long_descr ||
                PAPI_get_event_component(code) != 0;
    SHOW(natives);
    SHOW(lost);
    PAPI_event_name_to_code(FAULTS, &code);
    SHOW(PAPI_get_event_info(code, &info));
    puts(info.symbol);
    SHOW(strstr(info.long_descr, "PERF_COUNT_SW") != NULL);
}

static void describe_machine(void)
{
    const PAPI_hw_info_t *cpu = PAPI_get_hardware_info();
    printf("%d CPUs, %d sockets, %d cores, %d threads, %d nodes of %d\n", cpu->totalcpus,
           cpu->sockets, cpu->cores, cpu->threads, cpu->nnodes, cpu->ncpu);
    printf("%s (%d), %s, %d/%d/%d\n", cpu->vendor_string, cpu->vendor, cpu->model_string,
           cpu->cpuid_family, cpu->cpuid_model, cpu->cpuid_stepping);
    SHOW(cpu->cpu_max_mhz > 0 && cpu->cpu_max_mhz == PAPI_get_opt(PAPI_CLOCKRATE, NULL));
    SHOW(PAPI_get_opt(PAPI_MAX_CPUS, NULL));

    void *device;
    const char *text = "";
    int number = -1;
    SHOW(PAPI_enum_dev_type(PAPI_DEV_TYPE_ENUM__FIRST, &device));
    SHOW(PAPI_get_dev_type_attr(device, PAPI_DEV_TYPE_ATTR__INT_PAPI_ID, &number));
    SHOW(number);
    SHOW(PAPI_get_dev_type_attr(device, PAPI_DEV_TYPE_ATTR__CHAR_NAME, (void *)&text));
    puts(text);
    SHOW(PAPI_get_dev_attr(device, 0, PAPI_DEV_ATTR__CPU_UINT_MODEL, &number));
    SHOW(number);
    SHOW(PAPI_get_dev_attr(device, 0, PAPI_DEV_ATTR__CPU_UINT_THREAD_COUNT, &number));
    SHOW(number);
}

static int holds(vptr_t start, vptr_t end, uintptr_t address)
{
    return (uintptr_t)start <= address && address < (uintptr_t)end;
}

static void describe_process(void)
{
    static int initialised = 1;
    const PAPI_exe_info_t *program = PAPI_get_executable_info();
    const PAPI_address_map_t *map = &program->address_info;
    SHOW(strcmp(strrchr(program->fullname, '/') + 1, map->name));
    SHOW(holds(map->text_start, map->text_end, (uintptr_t)holds));
    SHOW(holds(map->data_start, map->data_end, (uintptr_t)&initialised));

    const PAPI_shlib_info_t *libraries = PAPI_get_shared_lib_info();
    for (map = libraries->map; map < libraries->map + libraries->count; map++)
        if (holds(map->text_start, map->text_end, (uintptr_t)PAPI_start))
            SHOW(strstr(map->name, "/libpapi") != NULL);

    enum { KILOBYTES = 100000 };
    PAPI_dmem_info_t before, after;
    SHOW(PAPI_get_dmem_info(&before));
    void *memory = mmap(NULL, KILOBYTES * 1024L, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    PAPI_get_dmem_info(&after);
    munmap(memory, KILOBYTES * 1024L);
    SHOW((after.size - before.size) / KILOBYTES);
    SHOW(after.pagesize);
    SHOW(after.resident > 0 && after.text > 0 && after.stack > 0);
}

static void ask_options(void)
{
    PAPI_option_t option = {0};
    SHOW(PAPI_get_opt(PAPI_LIB_VERSION, NULL));
    SHOW(PAPI_get_opt(PAPI_DEFDOM, NULL));
    SHOW(PAPI_get_opt(PAPI_DEFGRN, NULL));
    SHOW(PAPI_get_opt(999, &option));
    SHOW(PAPI_set_opt(999, &option));
    SHOW(PAPI_set_opt(PAPI_DOMAIN, NULL));
    SHOW(PAPI_get_opt(PAPI_PRELOAD, &option));
    puts(option.preload.lib_preload_env);
    SHOW(PAPI_get_opt(PAPI_HWINFO, &option));
    SHOW(option.hw_info == PAPI_get_hardware_info());
    SHOW(PAPI_set_debug(99));
    SHOW(PAPI_set_debug(PAPI_VERB_ECONT));
    SHOW(PAPI_get_opt(PAPI_DEBUG, &option));
    SHOW(option.debug.level);
    SHOW(PAPI_set_debug(PAPI_QUIET));
    SHOW(PAPI_set_granularity(99));
    SHOW(PAPI_set_granularity(PAPI_GRN_THR));
    SHOW(PAPI_set_cmp_granularity(PAPI_GRN_THR, 0));
    SHOW(PAPI_set_cmp_domain(PAPI_DOM_USER, 0));
}

static void count_in_kernel_mode(void)
{
    int set = new_set();
    SHOW(PAPI_get_eventset_component(set));
    PAPI_option_t option = {.domain = {0, set, PAPI_DOM_KERNEL}};
    SHOW(PAPI_set_opt(PAPI_DOMAIN, &option));
    option.domain.domain = 0;
    SHOW(PAPI_get_opt(PAPI_DOMAIN, &option));
    SHOW(option.domain.domain);
    SHOW(PAPI_add_named_event(set, FAULTS));
    SHOW(PAPI_start(set));
    SHOW(PAPI_set_opt(PAPI_DOMAIN, &option));
    touch_pages(1000);
    SHOW(stop_in_hundreds(set));
    free_set(set);
}

static void count_heirs(int inherit)
{
    int set = new_set();
    SHOW(PAPI_set_opt(PAPI_INHERIT, &(PAPI_option_t){.inherit = {set, inherit}}));
    SHOW(PAPI_add_named_event(set, FAULTS));
    SHOW(PAPI_start(set));
    on_threads(3, touch_pages, 1000);
    SHOW(stop_in_hundreds(set));
    free_set(set);
}

static void count_another_process(void)
{
    int set = new_set(), gate[2], state = 0;
    if (pipe(gate) < 0)
        give_up("pipe");
    pid_t child = fork();
    if (!child) {
        touch_pages(read(gate[0], &state, 1) == 1 ? 2000 : 0);
        _exit(0);
    }
    SHOW(PAPI_detach(set));
    SHOW(PAPI_add_named_event(set, FAULTS));
    SHOW(PAPI_attach(set, (unsigned long)child));
    SHOW(PAPI_attach(set, (unsigned long)child));
    SHOW(PAPI_start(set));
    SHOW(PAPI_state(set, &state));
    SHOW(state);
    touch_pages(500);
    SHOW(write(gate[1], "", 1));
    waitpid(child, NULL, 0);
    SHOW(stop_in_hundreds(set));
    SHOW(PAPI_detach(set));
    free_set(set);
}

static void count_on_a_cpu(int granularity)
{
    int set = new_set();
    SHOW(PAPI_set_opt(PAPI_GRANUL, &(PAPI_option_t){.granularity = {0, set, PAPI_GRN_PROCG}}));
    SHOW(PAPI_set_opt(PAPI_GRANUL, &(PAPI_option_t){.granularity = {0, set, granularity}}));
    SHOW(PAPI_set_opt(PAPI_CPU_ATTACH, &(PAPI_option_t){.cpu = {set, 1}}));
    SHOW(PAPI_add_named_event(set, FAULTS));
    SHOW(PAPI_start(set));
    move_to(0);
    touch_pages(4000);
    move_to(1);
    on_threads(2, touch_pages, 1000);
    /* Other programs may run on the CPU too. */
    long long hundreds = stop_in_hundreds(set);
    SHOW(hundreds < 20 ? hundreds : 20);
    free_set(set);
}

static int overflows[2];
static long long last_vector;

static void note_overflow(int set, void *address, long long vector, void *context)
{
    int index = 0, count = 1;
    last_vector = vector;
    if (address && context && PAPI_get_overflow_event_index(set, vector, &index, &count) == PAPI_OK)
        overflows[index]++;
}

static void sample(void)
{
    int set = new_set(), code, state = 0;
    long long values[2] = {0}, cycles = 0;
    PAPI_event_name_to_code(FAULTS, &code);
    SHOW(PAPI_add_named_event(set, MAJOR));
    SHOW(PAPI_overflow(set, code, 100, 0, note_overflow));
    SHOW(PAPI_add_event(set, code));
    SHOW(PAPI_overflow(set, code, -1, 0, note_overflow));
    SHOW(PAPI_overflow(set, code, 100, 0, NULL));
    SHOW(PAPI_overflow(set, code, 0, 0, note_overflow));
    SHOW(PAPI_overflow(set, code, 100, 0, note_overflow));
    SHOW(PAPI_start(set));
    SHOW(PAPI_state(set, &state));
    SHOW(state);
    SHOW(PAPI_overflow(set, code, 10, 0, note_overflow));
    touch_pages(5000);
    SHOW(PAPI_read_ts(set, values, &cycles));
    SHOW(values[1] / 100);
    SHOW(cycles > 0 && cycles <= PAPI_get_real_cyc());
    SHOW(PAPI_write(set, values));
    SHOW(PAPI_stop(set, values));
    printf("overflows: %d %d, vector %lld\n", overflows[0], overflows[1], last_vector);
    SHOW(PAPI_overflow(set, code, 0, 0, note_overflow));
    SHOW(PAPI_write(set, values));

    const PAPI_address_map_t *map = &PAPI_get_executable_info()->address_info;
    unsigned size = (unsigned)((char *)map->text_end - (char *)map->text_start), sum = 0;
    unsigned short *buckets = calloc(size, 1), rest = 0;
    SHOW(PAPI_profil(buckets, size, map->text_start, 65536, set, code, 100, PAPI_PROFIL_POSIX));
    SHOW(PAPI_start(set));
    SHOW(PAPI_state(set, &state));
    SHOW(state);
    touch_pages(3000);
    SHOW(PAPI_stop(set, values));
    SHOW(PAPI_profil(buckets, size, map->text_start, 65536, set, code, 0, PAPI_PROFIL_POSIX));
    for (unsigned i = 0; i < size / 2; i++)
        sum += buckets[i];
    SHOW(sum);
    free(buckets);

    PAPI_sprofil_t regions[] = {{&rest, sizeof rest, NULL, 2}};
    SHOW(PAPI_sprofil(regions, 1, set, code, 100, PAPI_PROFIL_BUCKET_16 | PAPI_PROFIL_BUCKET_32));
    SHOW(PAPI_sprofil(regions, 1, set, code, 100, PAPI_PROFIL_BUCKET_16));
    SHOW(PAPI_start(set));
    touch_pages(2000);
    SHOW(PAPI_stop(set, values));
    SHOW(PAPI_sprofil(regions, 1, set, code, 0, PAPI_PROFIL_BUCKET_16));
    SHOW(rest);
    free_set(set);
}

static long locked_sum;

static void store_and_add(uint64_t rounds)
{
    PAPI_register_thread();
    PAPI_set_thr_specific(PAPI_USR1_TLS, &locked_sum);
    for (uint64_t i = 0; i < rounds; i++) {
        PAPI_lock(PAPI_USR2_LOCK);
        long seen = locked_sum;
        sched_yield();
        locked_sum = seen + 1;
        PAPI_unlock(PAPI_USR2_LOCK);
    }
}

static void use_threads(void)
{
    unsigned long ids[4];
    void *values[4], *value = NULL;
    PAPI_all_thr_spec_t all = {4, ids, values};
    int count = 0;
    SHOW(PAPI_thread_init(pthread_self));
    on_threads(2, store_and_add, 10);
    SHOW(locked_sum);
    SHOW(PAPI_lock(99));
    SHOW(PAPI_list_threads(NULL, &count));
    SHOW(count);
    SHOW(PAPI_get_thr_specific(PAPI_USR1_TLS, &value));
    SHOW(value == &locked_sum);
    SHOW(PAPI_get_thr_specific(PAPI_USR2_TLS, &value));
    SHOW(value == NULL);
    SHOW(PAPI_set_thr_specific(9, NULL));
    SHOW(PAPI_get_thr_specific(PAPI_USR1_TLS | PAPI_TLS_ALL_THREADS, (void **)&all));
    SHOW(all.num == 2 && values[0] == &locked_sum && values[1] == &locked_sum && ids[0] != ids[1]);
}

/* Made for a stand-in PMU on which instructions and cycles count page faults. */
static void ask_rates(void)
{
    float real, cpu, rate;
    long long count, cycles = PAPI_get_virt_cyc();
    SHOW(PAPI_flops_rate(PAPI_TOT_INS, &real, &cpu, &count, &rate));
    SHOW(PAPI_flips_rate(PAPI_TOT_INS, &real, &cpu, &count, &rate));
    SHOW(PAPI_ipc(NULL, &cpu, &count, &rate));
    SHOW(PAPI_epc(0, &real, &cpu, NULL, &count, &count, &rate));
    SHOW(PAPI_rate_stop());
    for (int i = 0; i < 3; i++) {
        SHOW(PAPI_ipc(&real, &cpu, &count, &rate));
        printf("%lld hundred instructions, %.1f a cycle, %d\n", count / 100, rate,
               real > 0 && cpu > 0);
        touch_pages(1000);
    }
    for (int i = 0; i < 2; i++) {
        long long reference, core;
        SHOW(PAPI_epc(PAPI_TOT_INS, &real, &cpu, &reference, &core, &count, &rate));
        printf("%lld hundred events, %lld hundred cycles, %.1f\n", count / 100, core / 100, rate);
        touch_pages(2000);
    }
    SHOW(PAPI_rate_stop());
    long long ns = PAPI_get_virt_nsec();
    spin_ms(10);
    SHOW(PAPI_get_virt_nsec() - ns >= 9000000);
    SHOW((PAPI_get_virt_cyc() - cycles) / PAPI_get_opt(PAPI_CLOCKRATE, NULL) >= 9000);
}

int main(void)
{
    setbuf(stdout, NULL);
    SHOW(PAPI_library_init(PAPI_VER_CURRENT));
    use_threads();
    ask_components();
    describe_events();
    describe_machine();
    describe_process();
    ask_options();
    count_in_kernel_mode();
    count_heirs(PAPI_INHERIT_NONE);
    count_heirs(PAPI_INHERIT_ALL);
    count_another_process();
    count_on_a_cpu(PAPI_GRN_THR);
    count_on_a_cpu(PAPI_GRN_SYS);
    sample();
    ask_rates();
    PAPI_shutdown();
    return 0;
}
