/* The calls that pylikwid and LIKWID.jl make beyond markers and perfmon, with their types. */
#include <linux/mempolicy.h>
#include <sys/syscall.h>

#include "scene.h"

#define SHOW_SIGNED(call) SHOW((int64_t)(call))

static void show_copy(const char *name, char *text)
{
    printf("%s = %s\n", name, text ? text : "NULL");
    free(text);
}

static int cpu_of_scene(void)
{
    topology_init();
    return (int)number_argument(1, scene_words, 0, 0);
}

/* Between start and stop it runs the command that is named, which moves the meters. */
static void energy(void)
{
    int cpu = cpu_of_scene();
    SHOW(power_init(cpu));
    const PowerInfo *info = get_powerInfo();
    SHOW(info->baseFrequency);
    SHOW(info->uncoreMaxFreq);
    SHOW(info->perfBias);
    PowerData data[NUM_POWER_DOMAINS];
    for (PowerType type = PKG; type <= PLATFORM; type++)
        printf("start %s = %d\n", power_names[type], power_start(&data[type], cpu, type));
    if (system(scene_words[1]))
        give_up(scene_words[1]);
    for (PowerType type = PKG; type <= PLATFORM; type++) {
        power_stop(&data[type], cpu, type);
        printf("%s = %.9g %u %.9g\n", power_names[type], power_printEnergy(&data[type]),
               info->domains[type].supportFlags, info->domains[type].tdp);
    }
    double limit = 0, window = 0;
    SHOW(power_limitGet(cpu, PKG, &limit, &window));
    printf("limit = %.9g %.9g\n", limit, window);
    PowerData wrapped = {PKG, UINT32_MAX, 3};
    SHOW(power_printEnergy(&wrapped) / power_getEnergyUnit(PKG));
    power_finalize();
}

static void clocks(void)
{
    int cpu = cpu_of_scene();
    HPMmode(ACCESSMODE_DIRECT);
    SHOW(freq_init());
    SHOW_SIGNED(freq_getCpuClockCurrent(cpu));
    SHOW_SIGNED(freq_getCpuClockMin(cpu));
    SHOW_SIGNED(freq_getCpuClockMax(cpu));
    SHOW_SIGNED(freq_getConfCpuClockMin(cpu));
    SHOW_SIGNED(freq_getConfCpuClockMax(cpu));
    show_copy("governor", freq_getGovernor(cpu));
    show_copy("governors", freq_getAvailGovs(cpu));
    show_copy("steps", freq_getAvailFreq(cpu));
    SHOW_SIGNED(freq_setCpuClockMax(cpu, 2000000));
    SHOW(freq_setGovernor(cpu, "powersave"));
    SHOW(freq_getTurbo(cpu));
    SHOW(freq_setTurbo(cpu, 0));
    SHOW(freq_getUncoreFreqMin(1));
    SHOW(freq_setUncoreFreqMax(1, 1800));
    freq_finalize();
}

static void temperature(void)
{
    uint32_t celsius = 0;
    thermal_init(cpu_of_scene());
    SHOW(thermal_read(cpu_of_scene(), &celsius));
    SHOW(celsius);
}

static int policy_of(void *page)
{
    int policy = -1;
    syscall(SYS_get_mempolicy, &policy, NULL, 0, page, page ? MPOL_F_ADDR : 0);
    return policy;
}

static void placement(void)
{
    int cpus[] = {cpu_of_scene(), (int)number_argument(2, scene_words, 1, 0)}, numbers[4];
    affinity_pinThread(cpus[1]);
    SHOW(affinity_threadGetProcessorId());
    SHOW(likwid_getProcessorId());
    affinity_pinProcesses(2, cpus);
    SHOW(affinity_processGetProcessorId());
    SHOW(nodestr_to_nodelist("0", numbers, 4));
    SHOW(sockstr_to_socklist("0,9999", numbers, 4));
    void *page = mmap(NULL, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    numa_membind(page, 4096, 0);
    SHOW(policy_of(page) == MPOL_BIND);
    numa_setInterleaved(cpus, 1);
    SHOW(policy_of(NULL) == MPOL_INTERLEAVE);
    numa_setMembind(cpus, 1);
    SHOW(policy_of(NULL) == MPOL_BIND);
    print_supportedCPUs();
}

static void show_group(const char *name, GroupInfo *group)
{
    char *events = perfgroup_getEventStr(group), *title = perfgroup_getGroupName(group);
    printf("%s = %s %s %d %s\n", name, title, events, group->nmetrics,
           group->nmetrics ? group->metricformulas[group->nmetrics - 1] : "");
    perfgroup_returnEventStr(events);
    perfgroup_returnGroupName(title);
    perfgroup_returnGroup(group);
}

/* The words are a path of groups, and the name of one in it. */
static void groups(void)
{
    GroupInfo group;
    perfgroup_customGroup("A:PMC0:KERNEL,B:PMC1", &group);
    perfgroup_removeEvent(&group, "PMC1");
    perfgroup_addEvent(&group, "PMC2", "C");
    perfgroup_addMetric(&group, "Twice", "2*PMC2");
    show_group("edited", &group);
    if (perfgroup_readGroup(scene_words[0], get_cpuInfo()->short_name, scene_words[1], &group) == 0)
        show_group("read", &group);

    int cpu = likwid_getProcessorId();
    perfmon_init(1, &cpu);
    printf("before = %d\n", perfmon_addEventSet(scene_words[1]));
    SHOW(config_setGroupPath("/no/such/folder"));
    SHOW(config_setGroupPath(scene_words[0]));
    SHOW_TEXT(get_configuration()->groupPath);
    int set = perfmon_addEventSet(scene_words[1]);
    SHOW(perfmon_setupCounters(set));
    printf("read before start = %d\n", perfmon_readCounters());
    perfmon_startCounters();
    SHOW(perfmon_readCounters());
    SHOW_TEXT(perfmon_getGroupInfoLong(set));
    perfmon_finalize();
}

int main(int argc, char **argv)
{
    static const struct scene scenes[] = {
        {"energy", energy},       {"clocks", clocks}, {"temperature", temperature},
        {"placement", placement}, {"groups", groups}, {0},
    };
    return play_scene(scenes, argc, argv);
}
