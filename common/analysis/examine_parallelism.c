/* Serial sections, and waiting in OpenMP's regions. */
#include <math.h>

#include "analysis/symptoms.h"
#include "support/error.h"

static const double BRIEF_SECONDS = 50e-6, ONE_THREADS_SHARE = 0.95, NOTABLE_SHARE = 0.1;

/* The longest of the functions that one thread has run alone. */
static const char *serial_function(const struct run *run, double serial)
{
    const struct section *longest = NULL;
    for (const struct section *it = run->sections; it < run->sections + run->section_count; it++) {
        double seconds = 0;
        for (size_t i = 0; is_own_function(it) && i < it->row_count; i++)
            seconds += it->rows[i].seconds;
        if (seconds > NOTABLE_SHARE * serial && it->seconds >= ONE_THREADS_SHARE * seconds &&
            (!longest || it->seconds > longest->seconds))
            longest = it;
    }
    return longest ? name_without_prefix(longest->region) : NULL;
}

static int examine_serial(struct symptoms *symptoms)
{
    const double *timings = symptoms->timings;
    double processes = timings_process_count(timings);
    double team = timings[TIMING_THREADS] / processes, serial = timings[TIMING_SERIAL] / processes;
    double cpus = fmin(timings[TIMING_THREADS], (double)idset_count(&symptoms->cpus));
    /* Threads that OpenMP does not know may have kept the other CPUs busy. */
    double slack = symptoms->seconds - own_user_seconds(symptoms) / cpus;
    double saving = (serial - fmax(0, symptoms->blocked)) * (1 - processes / cpus);
    if (!(team > 1 && saving > 0 && slack > 0))
        return 0;
    return symptoms_report(
        symptoms,
        (struct finding){
            "Serial code",
            {"serial",
             false,
             "For {seconds} s, {percent}% of the run, one of {threads} threads worked outside any "
             "parallel region.",
             {{"seconds", serial, .decimals = 2},
              {"percent", 100 * serial / symptoms->seconds, .decimals = 1},
              {"threads", .number = team}}},
            serial_function(symptoms->run, serial),
            "Make that code parallel; measure --lines shows its hottest lines.",
            .saving = fmin(saving, slack)});
}

/* The regions that are each too small for a finding. */
struct small_regions {
    double count, waiting, most;
    const char *worst;
};

static int examine_region(struct symptoms *symptoms, const struct section *region,
                          struct small_regions *small)
{
    double threads = 0, longest = 0, calls = 1;
    for (const struct row *row = region->rows; row < region->rows + region->row_count; row++) {
        threads += row->calls > 0;
        longest = fmax(longest, row->seconds);
        calls = fmax(calls, (double)row->calls);
    }
    double work = section_timing(symptoms->run, region, TIMING_WORK) / threads;
    double waiting = section_timing(symptoms->run, region, TIMING_WAITING) / threads;
    double behind = section_timing(symptoms->run, region, TIMING_BEHIND) / threads;
    if (!(threads > 1 && waiting > 0))
        return 0;
    if (!saves_enough(symptoms, waiting)) {
        small->count++;
        small->waiting += waiting;
        small->worst = waiting > small->most ? region->region : small->worst;
        small->most = fmax(small->most, waiting);
        return 0;
    }
    struct finding finding = {
        "Waiting in OpenMP",
        {"openmp-waiting",
         false,
         "The threads waited {waiting} s each and worked {work} s.",
         {{"waiting", waiting, .decimals = 2}, {"work", work, .decimals = 2}}},
        region->region,
        "Even out the work between barriers, or drop barriers and critical sections, as with "
        "nowait and reduction.",
        .saving = waiting,
        .is_of_place = true};
    if (behind >= waiting / 2) {
        finding.title = "OpenMP imbalance";
        finding.evidence = (struct notice){
            "openmp-imbalance",
            false,
            "The busiest of {threads} threads worked {longest} s, and they worked {work} s on "
            "average.",
            {{"threads", .number = threads},
             {"longest", longest, .decimals = 2},
             {"work", work, .decimals = 2}}};
        finding.next = "Give the loop schedule(dynamic) or schedule(guided). If it has "
                       "schedule(runtime), set OMP_SCHEDULE=dynamic.";
    } else if (region->seconds < BRIEF_SECONDS * calls) {
        finding.title = "Short parallel regions";
        finding.evidence =
            (struct notice){"openmp-overhead",
                            false,
                            "{calls} calls took {us} us each, and {percent}% of that was no work.",
                            {{"calls", .number = calls},
                             {"us", 1e6 * region->seconds / calls, .decimals = 1},
                             {"percent", 100 * waiting / (waiting + work), .decimals = 1}}};
        finding.next = "Move the parallel region to an outer loop, or set OMP_WAIT_POLICY=active.";
    }
    return symptoms_report(symptoms, finding);
}

int examine_parallelism(struct symptoms *symptoms)
{
    const struct run *run = symptoms->run;
    if (symptoms->is_crowded) {
        symptoms->blind_spots |= isnan(symptoms->timings[TIMING_ELAPSED]) ? 0 : BLIND_BALANCE;
        return 0;
    }
    TRY(examine_serial(symptoms));
    struct small_regions small = {0};
    for (const struct section *it = run->sections; it < run->sections + run->section_count; it++)
        if (it->origin == ORIGIN_OPENMP)
            TRY(examine_region(symptoms, it, &small));
    return symptoms_report(
        symptoms,
        (struct finding){
            "Waiting in many OpenMP regions",
            {"openmp-many-regions",
             false,
             "The threads waited {waiting} s each in {regions} smaller regions, most in this one.",
             {{"waiting", small.waiting, .decimals = 2}, {"regions", .number = small.count}}},
            small.worst,
            "Join neighbouring regions, and even out their work; measure --auto -V lists them.",
            .saving = small.waiting});
}
