/* PAPIF_*: arguments come by reference, and a text's length follows all others. */
#include <stdlib.h>
#include <string.h>

#include "layer.h"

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

/* A copy without the trailing blanks, for free(). The C calls refuse a NULL. */
static char *c_string(const char *text, int length)
{
    while (length > 0 && text[length - 1] == ' ')
        length--;
    return strndup(text, (size_t)length);
}

// clang-format off
PLAIN(is_initialized, IS_INITIALIZED, int)
PLAIN(register_thread, REGISTER_THREAD, int)
PLAIN(unregister_thread, UNREGISTER_THREAD, int)
PLAIN(multiplex_init, MULTIPLEX_INIT, int)
PLAIN(hl_stop, HL_STOP, int)
PLAIN(get_real_cyc, GET_REAL_CYC, long long)
PLAIN(get_real_nsec, GET_REAL_NSEC, long long)
PLAIN(get_real_usec, GET_REAL_USEC, long long)
PLAIN(get_virt_nsec, GET_VIRT_NSEC, long long)
PLAIN(get_virt_usec, GET_VIRT_USEC, long long)
OF_NUMBER(query_event, QUERY_EVENT)
OF_NUMBER(set_domain, SET_DOMAIN)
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
OF_SET_AND_CODES(add_events, ADD_EVENTS)
OF_SET_AND_CODES(remove_events, REMOVE_EVENTS)
OF_SET_AND_ARRAY(read, READ)
OF_SET_AND_ARRAY(accum, ACCUM)
OF_SET_AND_ARRAY(stop, STOP)
OF_SET_AND_ARRAY(state, STATE)
OF_SET_AND_TEXT(add_named_event, ADD_NAMED_EVENT)
OF_SET_AND_TEXT(remove_named_event, REMOVE_NAMED_EVENT)
OF_TEXT(query_named_event, QUERY_NAMED_EVENT)
OF_TEXT(hl_region_begin, HL_REGION_BEGIN)
OF_TEXT(hl_read, HL_READ)
OF_TEXT(hl_region_end, HL_REGION_END)
// clang-format on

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
    memset(text, ' ', (size_t)length);
    memcpy(text, name, strnlen(name, (size_t)length));
}
