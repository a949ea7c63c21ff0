/* PAPIF_*: arguments come by reference, and a text's length follows all others. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "events.h"
#include "natives.h"
#include "presets.h"

/* Defines a subroutine under the four names that compilers give it. */
#define ALSO_AS(other, name) extern __typeof__(name)(other) __attribute__((alias(#name)))
#define SUBROUTINE(name, NAME, ...)                                                                \
    void papif_##name(__VA_ARGS__);                                                                \
    ALSO_AS(papif_##name##_, papif_##name);                                                        \
    ALSO_AS(papif_##name##__, papif_##name);                                                       \
    ALSO_AS(PAPIF_##NAME, papif_##name);                                                           \
    void papif_##name(__VA_ARGS__)

/* Those that pass their arguments on, by what the C call takes. */
#define PLAIN(name, NAME, type)                                                                    \
    SUBROUTINE(name, NAME, __typeof__(type) *result)                                               \
    {                                                                                              \
        *result = (type)PAPI_##name();                                                             \
    }
#define OF_NUMBER(name, NAME)                                                                      \
    SUBROUTINE(name, NAME, const int *number, int *check)                                          \
    {                                                                                              \
        *check = PAPI_##name(*number);                                                             \
    }
#define OF_HANDLE(name, NAME)                                                                      \
    SUBROUTINE(name, NAME, int *set, int *check)                                                   \
    {                                                                                              \
        *check = PAPI_##name(set);                                                                 \
    }
#define OF_SET_AND_NUMBER(name, NAME)                                                              \
    SUBROUTINE(name, NAME, const int *set, const int *number, int *check)                          \
    {                                                                                              \
        *check = PAPI_##name(*set, *number);                                                       \
    }
#define OF_SET_AND_ARRAY(name, NAME)                                                               \
    SUBROUTINE(name, NAME, const int *set, void *values, int *check)                               \
    {                                                                                              \
        *check = PAPI_##name(*set, values);                                                        \
    }
#define OF_SET_AND_CODES(name, NAME)                                                               \
    SUBROUTINE(name, NAME, const int *set, int *codes, const int *count, int *check)               \
    {                                                                                              \
        *check = PAPI_##name(*set, codes, *count);                                                 \
    }
#define OF_TEXT(name, NAME)                                                                        \
    SUBROUTINE(name, NAME, const char *text, int *check, int length)                               \
    {                                                                                              \
        char *copy = c_string(text, length);                                                       \
        *check = PAPI_##name(copy);                                                                \
        free(copy);                                                                                \
    }
#define OF_SET_AND_TEXT(name, NAME)                                                                \
    SUBROUTINE(name, NAME, const int *set, const char *text, int *check, int length)               \
    {                                                                                              \
        char *copy = c_string(text, length);                                                       \
        *check = PAPI_##name(*set, copy);                                                          \
        free(copy);                                                                                \
    }
#define OF_RATE(name, NAME)                                                                        \
    SUBROUTINE(name, NAME, const int *code, float *real_seconds, float *cpu_seconds,               \
               long long *count, float *rate, int *check)                                          \
    {                                                                                              \
        *check = PAPI_##name(code_of(code), real_seconds, cpu_seconds, count, rate);               \
    }

/* A copy without the trailing blanks, for free(). The C calls refuse a NULL. */
static char *c_string(const char *text, int length)
{
    while (length > 0 && text[length - 1] == ' ')
        length--;
    return strndup(text, (size_t)length);
}

static void fortran_string(char *text, int length, const char *source)
{
    memset(text, ' ', (size_t)length);
    memcpy(text, source, strnlen(source, (size_t)length));
}

/*
 * PAPI's rate calls take their event by value, unlike all others, so programs that work with it
 * pass %VAL(code). No variable lies at 0, and hardly one at an address that is an event's code.
 */
static int code_of(const int *argument)
{
    intptr_t bits = (intptr_t)argument;
    int code = (int)bits;
    bool fits = bits == code || bits == (intptr_t)(unsigned)code;
    return fits && (!code || preset_of(code) || native_of(code)) ? code : *argument;
}

// clang-format off
PLAIN(is_initialized, IS_INITIALIZED, int)
PLAIN(register_thread, REGISTER_THREAD, int)
PLAIN(unregister_thread, UNREGISTER_THREAD, int)
PLAIN(multiplex_init, MULTIPLEX_INIT, int)
PLAIN(num_hwctrs, NUM_HWCTRS, int)
PLAIN(thread_id, THREAD_ID, unsigned long)
PLAIN(rate_stop, RATE_STOP, int)
PLAIN(hl_stop, HL_STOP, int)
PLAIN(get_real_cyc, GET_REAL_CYC, long long)
PLAIN(get_real_nsec, GET_REAL_NSEC, long long)
PLAIN(get_real_usec, GET_REAL_USEC, long long)
PLAIN(get_virt_cyc, GET_VIRT_CYC, long long)
PLAIN(get_virt_nsec, GET_VIRT_NSEC, long long)
PLAIN(get_virt_usec, GET_VIRT_USEC, long long)
OF_NUMBER(query_event, QUERY_EVENT)
OF_NUMBER(set_domain, SET_DOMAIN)
OF_NUMBER(set_granularity, SET_GRANULARITY)
OF_NUMBER(set_debug, SET_DEBUG)
OF_NUMBER(num_cmp_hwctrs, NUM_CMP_HWCTRS)
OF_NUMBER(lock, LOCK)
OF_NUMBER(unlock, UNLOCK)
OF_NUMBER(set_multiplex, SET_MULTIPLEX)
OF_NUMBER(get_multiplex, GET_MULTIPLEX)
OF_NUMBER(num_events, NUM_EVENTS)
OF_NUMBER(start, START)
OF_NUMBER(reset, RESET)
OF_NUMBER(cleanup_eventset, CLEANUP_EVENTSET)
OF_HANDLE(create_eventset, CREATE_EVENTSET)
OF_HANDLE(destroy_eventset, DESTROY_EVENTSET)
OF_SET_AND_NUMBER(assign_eventset_component, ASSIGN_EVENTSET_COMPONENT)
OF_SET_AND_NUMBER(add_event, ADD_EVENT)
OF_SET_AND_NUMBER(remove_event, REMOVE_EVENT)
OF_SET_AND_NUMBER(set_cmp_domain, SET_CMP_DOMAIN)
OF_SET_AND_NUMBER(set_cmp_granularity, SET_CMP_GRANULARITY)
OF_SET_AND_CODES(add_events, ADD_EVENTS)
OF_SET_AND_CODES(remove_events, REMOVE_EVENTS)
OF_SET_AND_ARRAY(read, READ)
OF_SET_AND_ARRAY(accum, ACCUM)
OF_SET_AND_ARRAY(stop, STOP)
OF_SET_AND_ARRAY(write, WRITE)
OF_SET_AND_ARRAY(state, STATE)
OF_SET_AND_TEXT(add_named_event, ADD_NAMED_EVENT)
OF_SET_AND_TEXT(remove_named_event, REMOVE_NAMED_EVENT)
OF_TEXT(query_named_event, QUERY_NAMED_EVENT)
OF_TEXT(hl_region_begin, HL_REGION_BEGIN)
OF_TEXT(hl_read, HL_READ)
OF_TEXT(hl_region_end, HL_REGION_END)
OF_RATE(flips_rate, FLIPS_RATE)
OF_RATE(flops_rate, FLOPS_RATE)
// clang-format on

/* PAPI's library has these spellings too. */
ALSO_AS(PAPIF_num_hwctrs, papif_num_hwctrs);
ALSO_AS(PAPIF_num_cmp_hwctrs, papif_num_cmp_hwctrs);
ALSO_AS(PAPIF_unlock, papif_unlock);

SUBROUTINE(unregster_thread, UNREGSTER_THREAD, int *check)
{
    *check = PAPI_unregister_thread();
}

SUBROUTINE(library_init, LIBRARY_INIT, int *version)
{
    *version = PAPI_library_init(*version);
}

SUBROUTINE(shutdown, SHUTDOWN, void)
{
    PAPI_shutdown();
}

SUBROUTINE(thread_init, THREAD_INIT, unsigned long (*identify)(void), int *check)
{
    *check = PAPI_thread_init(identify);
}

SUBROUTINE(perror, PERROR, const char *text, int length)
{
    char *copy = c_string(text, length);
    PAPI_perror(copy);
    free(copy);
}

SUBROUTINE(event_name_to_code, EVENT_NAME_TO_CODE, const char *text, int *code, int *check,
           int length)
{
    char *copy = c_string(text, length);
    *check = PAPI_event_name_to_code(copy, code);
    free(copy);
}

SUBROUTINE(event_code_to_name, EVENT_CODE_TO_NAME, const int *code, char *text, int *check,
           int length)
{
    char name[PAPI_MAX_STR_LEN] = "";
    *check = PAPI_event_code_to_name(*code, name);
    fortran_string(text, length, name);
}

SUBROUTINE(get_event_info, GET_EVENT_INFO, const int *code, char *symbol, char *long_description,
           char *short_description, int *count, char *note, int *flags, int *check,
           int symbol_length, int long_length, int short_length, int note_length)
{
    PAPI_event_info_t info = {0};
    *check = event_describe(*code, &info);
    fortran_string(symbol, symbol_length, info.symbol);
    fortran_string(long_description, long_length, info.long_descr);
    fortran_string(short_description, short_length, info.short_descr);
    fortran_string(note, note_length, info.note);
    *count = (int)info.count;
    *flags = *info.derived && strcmp(info.derived, "NOT_DERIVED") != 0 ? PAPI_DERIVED : 0;
}

SUBROUTINE(enum_event, ENUM_EVENT, int *code, const int *step, int *check)
{
    *check = PAPI_enum_event(code, *step);
}

SUBROUTINE(list_events, LIST_EVENTS, const int *set, int *codes, int *count, int *check)
{
    *check = PAPI_list_events(*set, codes, count);
}

SUBROUTINE(read_ts, READ_TS, const int *set, long long *values, long long *cycles, int *check)
{
    *check = PAPI_read_ts(*set, values, cycles);
}

SUBROUTINE(ipc, IPC, float *real_seconds, float *cpu_seconds, long long *count, float *rate,
           int *check)
{
    *check = PAPI_ipc(real_seconds, cpu_seconds, count, rate);
}

SUBROUTINE(epc, EPC, const int *code, float *real_seconds, float *cpu_seconds,
           long long *reference_cycles, long long *cycles, long long *count, float *rate,
           int *check)
{
    *check =
        PAPI_epc(code_of(code), real_seconds, cpu_seconds, reference_cycles, cycles, count, rate);
}

SUBROUTINE(get_clockrate, GET_CLOCKRATE, int *mhz)
{
    *mhz = PAPI_get_opt(PAPI_CLOCKRATE, NULL);
}

SUBROUTINE(get_preload, GET_PRELOAD, char *variable, int *check, int length)
{
    PAPI_option_t value = {0};
    *check = PAPI_get_opt(PAPI_PRELOAD, &value);
    fortran_string(variable, length, value.preload.lib_preload_env);
}

/* Gives a default, which is the call's result, or else what the call has put in `*of_set`. */
static int get_setting(int option, bool is_default, PAPI_option_t *value, const int *of_set,
                       int *setting)
{
    int result = PAPI_get_opt(option, value);
    TRY(result);
    *setting = is_default ? result : *of_set;
    return PAPI_OK;
}

SUBROUTINE(get_domain, GET_DOMAIN, const int *set, int *domain, const int *option, int *check)
{
    PAPI_option_t value = {.domain.eventset = *set};
    *check =
        *option == PAPI_DEFDOM || *option == PAPI_DOMAIN
            ? get_setting(*option, *option == PAPI_DEFDOM, &value, &value.domain.domain, domain)
            : fail(PAPI_EINVAL);
}

SUBROUTINE(get_granularity, GET_GRANULARITY, const int *set, int *granularity, const int *option,
           int *check)
{
    PAPI_option_t value = {.granularity.eventset = *set};
    *check = *option == PAPI_DEFGRN || *option == PAPI_GRANUL
                 ? get_setting(*option, *option == PAPI_DEFGRN, &value,
                               &value.granularity.granularity, granularity)
                 : fail(PAPI_EINVAL);
}

SUBROUTINE(set_event_domain, SET_EVENT_DOMAIN, const int *set, const int *domain, int *check)
{
    *check = PAPI_set_opt(PAPI_DOMAIN, &(PAPI_option_t){.domain = {0, *set, *domain}});
}

/* It names no set, and so is about the first. */
SUBROUTINE(set_inherit, SET_INHERIT, const int *inherit, int *check)
{
    *check = PAPI_set_opt(PAPI_INHERIT, &(PAPI_option_t){.inherit = {0, *inherit}});
}

SUBROUTINE(get_dmem_info, GET_DMEM_INFO, void *memory, int *check)
{
    *check = PAPI_get_dmem_info(memory);
}

SUBROUTINE(get_exe_info, GET_EXE_INFO, char *path, char *name, vptr_t *text_start, vptr_t *text_end,
           vptr_t *data_start, vptr_t *data_end, vptr_t *bss_start, vptr_t *bss_end, int *check,
           int path_length, int name_length)
{
    const PAPI_exe_info_t *program = PAPI_get_executable_info();
    const PAPI_address_map_t *map = &program->address_info;
    fortran_string(path, path_length, program->fullname);
    fortran_string(name, name_length, map->name);
    *text_start = map->text_start;
    *text_end = map->text_end;
    *data_start = map->data_start;
    *data_end = map->data_end;
    *bss_start = map->bss_start;
    *bss_end = map->bss_end;
    *check = PAPI_OK;
}

SUBROUTINE(get_hardware_info, GET_HARDWARE_INFO, int *node_cpus, int *nodes, int *cpus, int *vendor,
           char *vendor_name, int *model, char *model_name, float *revision, float *mhz,
           int vendor_length, int model_length)
{
    const PAPI_hw_info_t *hardware = PAPI_get_hardware_info();
    hardware = hardware ? hardware : &(PAPI_hw_info_t){0};
    *node_cpus = hardware->ncpu;
    *nodes = hardware->nnodes;
    *cpus = hardware->totalcpus;
    *vendor = hardware->vendor;
    *model = hardware->model;
    *revision = hardware->revision;
    *mhz = (float)hardware->cpu_max_mhz;
    fortran_string(vendor_name, vendor_length, hardware->vendor_string);
    fortran_string(model_name, model_length, hardware->model_string);
}

/* Fortran's handles all stand for the kind of device that the walk has last given. */
static _Thread_local void *device;

SUBROUTINE(enum_dev_type, ENUM_DEV_TYPE, const int *kinds, int *handle, int *check)
{
    *handle = 0;
    *check = PAPI_enum_dev_type(*kinds, &device);
}

SUBROUTINE(get_dev_type_attr, GET_DEV_TYPE_ATTR, const int *handle, const int *attribute,
           int *value, char *text, int *check, int length)
{
    (void)handle;
    const char *found = NULL;
    bool is_text = *attribute == PAPI_DEV_TYPE_ATTR__CHAR_NAME ||
                   *attribute == PAPI_DEV_TYPE_ATTR__CHAR_STATUS;
    *check = PAPI_get_dev_type_attr(device, (PAPI_dev_type_attr_e)*attribute,
                                    is_text ? (void *)&found : value);
    if (found)
        fortran_string(text, length, found);
}

SUBROUTINE(get_dev_attr, GET_DEV_ATTR, const int *handle, const int *id, const int *attribute,
           int *value, char *text, int *check, int length)
{
    (void)handle;
    const char *found = NULL;
    bool is_text = *attribute == PAPI_DEV_ATTR__CPU_CHAR_NAME;
    *check = PAPI_get_dev_attr(device, *id, (PAPI_dev_attr_e)*attribute,
                               is_text ? (void *)&found : value);
    if (found)
        fortran_string(text, length, found);
}
