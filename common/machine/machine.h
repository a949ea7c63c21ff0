/* One model of a machine, this one or a saved one. All that reads or plans starts from it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "support/arena.h"
#include "support/idset.h"

/* The kinds of domain, in listing order. */
#define DOMAIN_LETTERS "NSDCMKG"
/* In a field that holds a domain's number: there is no such domain, or it was not loaded. */
#define NO_DOMAIN ((unsigned)-1)

struct cpu_identity {
    const char *architecture;         /* "x86_64", "aarch64"; "" if unknown, as the next two */
    const char *vendor, *brand;       /* "GenuineIntel"; the name that the CPU gives itself */
    unsigned family, model, stepping; /* x86 */
    unsigned implementer, part;       /* Arm */
    unsigned variant, revision;       /* Arm: the 1 and the 2 of r1p2 */
    unsigned sve_bits;                /* 0 without SVE */
    bool is_virtual, has_avx;         /* x86, and known of the live machine only */
};

/* An online hardware thread. socket, die, cache, node and kind are domain numbers, not OS ids. */
struct machine_cpu {
    unsigned os_index;
    bool allowed;
    unsigned core;   /* counted across the node */
    unsigned thread; /* within its core */
    unsigned socket, die, cache, node, kind;
};

struct domain {
    char letter;
    unsigned number;
    const char *name;            /* "N", "S1" */
    struct cpu_list online;      /* in compact order: by socket, then core */
    struct cpu_list allowed;     /* in compact order */
    struct cpu_list cores_first; /* each core's first allowed thread, then each second one, ... */
};

struct domain_span {
    const struct domain *first;
    size_t count;
};

enum cache_type { CACHE_UNIFIED, CACHE_DATA, CACHE_INSTRUCTION };
enum inclusion { INCLUSION_UNKNOWN, INCLUSION_NO, INCLUSION_YES };

struct cache {
    unsigned level;
    enum cache_type type;
    uint64_t bytes;
    unsigned line_bytes, ways, sets; /* 0 if unknown */
    enum inclusion inclusion;        /* of the levels nearer the core */
    unsigned domain;                 /* its number as a C domain, if it is a last level */
    struct cpu_list cpus;            /* the online CPUs that share it, in compact order */
};

enum memory_kind {
    MEMORY_DRAM,
    MEMORY_HBM,
    MEMORY_NVM,
    MEMORY_CXL,
    MEMORY_GPU,
    MEMORY_SPM,     /* set aside by the firmware for a purpose that it does not tell */
    MEMORY_UNKNOWN, /* further memory beside the CPUs' own, with no label */
};

/* nodes[i] is domain M<i>. */
struct memory_node {
    unsigned os_index;
    enum memory_kind kind;
    bool labelled; /* hwloc tells a kind, or that it is a DAX device */
    bool allowed;
    uint64_t total_bytes;
    struct idset local_cpus; /* also of a node whose domain has none */
    unsigned *distances;     /* to each of nodes[], or NULL if unknown */
};

enum device_kind { DEVICE_GPU, DEVICE_ACCELERATOR, DEVICE_NETWORK, DEVICE_DISK };

struct device {
    enum device_kind kind;
    const char *name;                      /* "G0", "eth0", "nvme0n1" */
    const char *pci_address, *description; /* "" if unknown */
    uint64_t bytes;                        /* of a disk, or 0 */
    struct idset local_cpus;
    unsigned vendor; /* its PCI id, or 0 */
};

enum { VENDOR_NVIDIA = 0x10de, VENDOR_AMD = 0x1002, VENDOR_INTEL = 0x8086 };

/* GPUs have the first G domains, and other accelerators the next. */
static inline bool device_has_domain(const struct device *device)
{
    return device->kind == DEVICE_GPU || device->kind == DEVICE_ACCELERATOR;
}

struct saved_file {
    const char *path, *text;
};

struct cw_machine {
    struct arena arena;
    bool live; /* this machine, not a saved one */
    struct cpu_identity identity;
    struct idset online, allowed, offline;
    struct idset reserved;    /* online, but outside a saved machine's cpuset and not described */
    bool offline_unsure;      /* the file does not tell offline CPUs from reserved ones */
    struct machine_cpu *cpus; /* in compact order */
    size_t cpu_count, core_count, kind_count;
    unsigned threads_per_core; /* of the core that has the most online */
    struct domain *domains;    /* in listing order; a lone K0 is not among them */
    size_t domain_count;
    struct memory_node *nodes;
    size_t node_count;
    struct cache *caches; /* by level, data before instructions, then in compact order */
    size_t cache_count;
    struct device *devices; /* by kind, then PCI address: G<i> is devices[i] */
    size_t device_count;
    const char *xml; /* with MACHINE_XML */

    /* Behind the functions below. */
    const struct machine_cpu **cpus_by_os_index;
    struct domain_span spans[sizeof DOMAIN_LETTERS - 1];
    struct saved_file *files; /* by path, in natural order */
    size_t file_count;
};

enum machine_flags {
    MACHINE_CACHES = 1 << 0,       /* caches and the C domains */
    MACHINE_KINDS = 1 << 1,        /* the K domains */
    MACHINE_DEVICES = 1 << 2,      /* GPUs, network cards, disks and the G domains */
    MACHINE_WHOLE_CPUSET = 1 << 3, /* allow all of the cpuset, whatever our own affinity mask */
    MACHINE_CACHE_DETAIL = 1 << 4, /* with MACHINE_CACHES: instruction caches and inclusion too */
    MACHINE_XML = 1 << 5,          /* everything, and the text of a file that saves it */
    MACHINE_CPUS_ONLY = 1 << 6,    /* for a quick start: no identity, and kinds of memory unsure */
};

/* Loads this machine, or `input`: a file of hwloc XML or a synthetic description. */
int machine_load(const char *input, unsigned flags, struct cw_machine **machine);
/*
 * This machine's online, allowed and offline sets and nothing else: enough for a plain list of
 * CPUs. Of this header and expression.h, only machine_load() links hwloc.
 */
int machine_load_bare(struct cw_machine **machine);
/* Adds the CPUs that are online at this moment; none if there is no sysfs. */
int machine_read_online(struct arena *arena, struct idset *online);
void machine_free(struct cw_machine *machine);
/* This machine's `identity.is_virtual`, for those who have not loaded it. */
bool machine_is_virtual(void);

/* NULL if there is no such online CPU, or no such domain. */
const struct machine_cpu *machine_cpu(const struct cw_machine *machine, unsigned os_index);
const struct domain *machine_domain(const struct cw_machine *machine, char letter, unsigned number);
size_t machine_domain_count(const struct cw_machine *machine, char letter);
struct domain_span machine_domains(const struct cw_machine *machine, char letter);

/* For a CPU that machine_cpu() does not find: "is offline", "does not exist", ... */
const char *machine_why_no_cpu(const struct cw_machine *machine, unsigned os_index);

/* How many cores a list in compact order has threads on. */
size_t machine_cores_in(const struct cw_machine *machine, const struct cpu_list *compact);
/* The cache of that level that holds a CPU's data, or NULL. */
const struct cache *machine_data_cache(const struct cw_machine *machine, unsigned level,
                                       unsigned cpu);

/* The number of the CPU's domain of that letter. NO_DOMAIN for G, since those may overlap. */
unsigned cpu_domain_number(const struct machine_cpu *cpu, char letter);
/* "socket" for S, and so on. */
const char *domain_noun(char letter);
/* "DRAM", "HBM", ... */
const char *memory_kind_name(enum memory_kind kind);

#define PMU_FOLDER "/sys/bus/event_source/devices"

/*
 * The kernel's files that planning reads, by absolute path. A saved machine carries copies of the
 * PMUs' descriptions, /proc/sys/kernel/nmi_watchdog, each node's meminfo and each CPU's clocks.
 * The first gives the text without its last line end; both give -ENOENT for what is not there.
 */
int machine_read_file(const struct cw_machine *machine, struct arena *arena, const char *path,
                      char **text);
int machine_list_folder(const struct cw_machine *machine, struct arena *arena, const char *path,
                        const char ***names, size_t *count);
/* A node's free memory, from its meminfo. False, and 0, if that is not known. */
bool machine_free_bytes(const struct cw_machine *machine, const struct memory_node *node,
                        uint64_t *bytes);
