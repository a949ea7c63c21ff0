/* The calls that give a rate since the thread's last such call. The first starts the counters. */
#include <pthread.h>
#include <stdlib.h>

#include "selection.h"

enum { MOST_RATE_EVENTS = 3 };

struct rate_meter {
    struct event_selection selection;
    int codes[MOST_RATE_EVENTS]; /* 0 for none */
    long long real_ns, cpu_ns;   /* at the last call */
};

struct rate_lap {
    float real_seconds, cpu_seconds;
    long long values[MOST_RATE_EVENTS];
};

static pthread_key_t own_meter;

static void free_meter(void *meter)
{
    if (meter)
        selection_clear(&((struct rate_meter *)meter)->selection);
    free(meter);
}

static void make_key(void)
{
    pthread_key_create(&own_meter, free_meter);
}

static struct rate_meter *find_meter(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_key);
    return pthread_getspecific(own_meter);
}

void rates_forget(void)
{
    free_meter(find_meter());
    pthread_setspecific(own_meter, NULL);
}

int PAPI_rate_stop(void)
{
    int status = find_meter() ? PAPI_OK : fail(PAPI_ENOEVNT);
    rates_forget();
    return status;
}

static int start_meter(struct rate_meter *meter, const int *codes)
{
    memcpy(meter->codes, codes, sizeof meter->codes);
    for (int i = 0; i < MOST_RATE_EVENTS; i++)
        if (codes[i] && selection_index(&meter->selection, codes[i]) < 0)
            TRY(selection_add(&meter->selection, codes[i]));
    meter->real_ns = PAPI_get_real_nsec();
    meter->cpu_ns = PAPI_get_virt_nsec();
    return selection_start(&meter->selection);
}

static int replace_meter(const int *codes)
{
    rates_forget();
    struct rate_meter *meter = calloc(1, sizeof *meter);
    int status = meter ? start_meter(meter, codes) : fail(PAPI_ENOMEM);
    if (status < 0)
        free_meter(meter);
    else
        pthread_setspecific(own_meter, meter);
    return status;
}

/* Other events than the last time start afresh, and give zeros. */
static int take_lap(const int codes[static MOST_RATE_EVENTS], struct rate_lap *lap)
{
    struct rate_meter *meter = find_meter();
    long long values[MOST_RATE_EVENTS] = {0};
    *lap = (struct rate_lap){0};
    if (!meter || memcmp(meter->codes, codes, sizeof meter->codes) != 0) {
        TRY(PAPI_library_init(PAPI_VER_CURRENT));
        return replace_meter(codes);
    }
    int status = selection_read(&meter->selection, READ_ADDING, values);
    long long real_ns = PAPI_get_real_nsec(), cpu_ns = PAPI_get_virt_nsec();
    lap->real_seconds = (float)(real_ns - meter->real_ns) / 1e9F;
    lap->cpu_seconds = (float)(cpu_ns - meter->cpu_ns) / 1e9F;
    meter->real_ns = real_ns;
    meter->cpu_ns = cpu_ns;
    for (int i = 0; i < MOST_RATE_EVENTS; i++)
        lap->values[i] = codes[i] ? values[selection_index(&meter->selection, codes[i])] : 0;
    return status;
}

static float ratio(float dividend, float divisor)
{
    return divisor > 0 ? dividend / divisor : 0;
}

static int millions_per_second(int code, float *real_seconds, float *cpu_seconds, long long *count,
                               float *rate)
{
    struct rate_lap lap;
    if (!real_seconds || !cpu_seconds || !count || !rate)
        return fail(PAPI_EINVAL);
    TRY(take_lap((int[MOST_RATE_EVENTS]){code}, &lap));
    *real_seconds = lap.real_seconds;
    *cpu_seconds = lap.cpu_seconds;
    *count = lap.values[0];
    *rate = ratio((float)*count, 1e6F * lap.cpu_seconds);
    return PAPI_OK;
}

int PAPI_flips_rate(int code, float *real_seconds, float *cpu_seconds, long long *count,
                    float *rate)
{
    return code == PAPI_FP_INS || code == PAPI_VEC_SP || code == PAPI_VEC_DP
               ? millions_per_second(code, real_seconds, cpu_seconds, count, rate)
               : fail(PAPI_ENOEVNT);
}

int PAPI_flops_rate(int code, float *real_seconds, float *cpu_seconds, long long *count,
                    float *rate)
{
    return code == PAPI_FP_OPS || code == PAPI_SP_OPS || code == PAPI_DP_OPS
               ? millions_per_second(code, real_seconds, cpu_seconds, count, rate)
               : fail(PAPI_ENOEVNT);
}

static int per_cycle(const int *codes, float *real_seconds, float *cpu_seconds, long long *count,
                     float *rate, struct rate_lap *lap)
{
    if (!real_seconds || !cpu_seconds || !count || !rate)
        return fail(PAPI_EINVAL);
    TRY(take_lap(codes, lap));
    *real_seconds = lap->real_seconds;
    *cpu_seconds = lap->cpu_seconds;
    *count = lap->values[0];
    *rate = ratio((float)*count, (float)lap->values[1]);
    return PAPI_OK;
}

int PAPI_ipc(float *real_seconds, float *cpu_seconds, long long *instructions, float *rate)
{
    return per_cycle((int[MOST_RATE_EVENTS]){PAPI_TOT_INS, PAPI_TOT_CYC}, real_seconds, cpu_seconds,
                     instructions, rate, &(struct rate_lap){0});
}

int PAPI_epc(int code, float *real_seconds, float *cpu_seconds, long long *reference_cycles,
             long long *cycles, long long *count, float *rate)
{
    static _Atomic int third; /* without reference cycles, the cycles again */
    struct rate_lap lap = {0};
    if (!reference_cycles || !cycles)
        return fail(PAPI_EINVAL);
    if (!third) {
        TRY(PAPI_library_init(PAPI_VER_CURRENT));
        third = PAPI_query_event(PAPI_REF_CYC) == PAPI_OK ? PAPI_REF_CYC : PAPI_TOT_CYC;
    }
    TRY(per_cycle((int[]){code ? code : PAPI_TOT_INS, PAPI_TOT_CYC, third}, real_seconds,
                  cpu_seconds, count, rate, &lap));
    *cycles = lap.values[1];
    *reference_cycles = third == PAPI_REF_CYC ? lap.values[2] : 0;
    return PAPI_OK;
}
