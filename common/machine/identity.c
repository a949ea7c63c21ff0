/* Which CPU this is: from /proc/cpuinfo, or from the notes in a saved machine. */
#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>

#include "machine/loader.h"
#include "support/error.h"
#include "support/file.h"
#include "support/text.h"

#define TEXT(name) .offset = offsetof(struct cpu_identity, name)
#define NUMBER(name, how) TEXT(name), .format = how

/* The notes have hwloc's names, so that a file from lstopo has an identity too. */
static const struct field {
    const char *note, *cpuinfo_key;
    size_t offset;
    const char *format; /* NULL for text */
} fields[] = {
    {"Architecture", NULL, TEXT(architecture)},
    {"CPUVendor", "vendor_id", TEXT(vendor)},
    {"CPUModel", "model name", TEXT(brand)},
    {"CPUFamilyNumber", "cpu family", NUMBER(family, "%u")},
    {"CPUModelNumber", "model", NUMBER(model, "%u")},
    {"CPUStepping", "stepping", NUMBER(stepping, "%u")},
    {"CPUImplementer", "CPU implementer", NUMBER(implementer, "0x%x")},
    {"CPUPart", "CPU part", NUMBER(part, "0x%x")},
    {"CPUVariant", "CPU variant", NUMBER(variant, "0x%x")},
    {"CPURevision", "CPU revision", NUMBER(revision, "%u")},
    {"CPUSVEBits", NULL, NUMBER(sve_bits, "%u")},
};

/* An Arm CPU tells only numbers. A part of 0 stands for the implementer. */
static const struct {
    unsigned implementer, part;
    const char *name;
} arm_names[] = {
    {0x41, 0, "Arm"},
    {0x41, 0xd0c, "Neoverse N1"},
    {0x41, 0xd40, "Neoverse V1"},
    {0x41, 0xd49, "Neoverse N2"},
    {0x41, 0xd4f, "Neoverse V2"},
    {0x41, 0xd84, "Neoverse V3"},
    {0x41, 0xd8e, "Neoverse N3"},
    {0x43, 0, "Cavium"},
    {0x43, 0x0af, "ThunderX2"},
    {0x46, 0, "Fujitsu"},
    {0x46, 0x001, "A64FX"},
    {0x48, 0, "HiSilicon"},
    {0x48, 0xd01, "Kunpeng 920"},
    {0x4e, 0, "NVIDIA"},
    {0x51, 0, "Qualcomm"},
    {0x61, 0, "Apple"},
    {0x6d, 0, "Microsoft"},
    {0xc0, 0, "Ampere"},
};

static int set_field(struct arena *arena, struct cpu_identity *identity, const struct field *field,
                     const char *value)
{
    void *place = (char *)identity + field->offset;
    uint64_t number;
    if (field->format) {
        *(unsigned *)place = text_to_u64(value, &number) ? (unsigned)number : 0;
        return 0;
    }
    char *text = text_printable(arena, value);
    if (!text)
        return error_no_memory();
    *(const char **)place = text_trim(text);
    return 0;
}

static int read_cpuinfo_line(struct arena *arena, struct cpu_identity *identity, char *line)
{
    char *value = strchr(line, ':');
    if (!value)
        return 0;
    *value++ = '\0';
    const char *key = text_trim(line);
    if (strcmp(key, "flags") == 0) {
        identity->is_virtual = strstr(value, " hypervisor");
        identity->has_avx = strstr(value, " avx ");
    }
    for (size_t i = 0; i < LENGTH(fields); i++)
        if (fields[i].cpuinfo_key && strcmp(key, fields[i].cpuinfo_key) == 0)
            return set_field(arena, identity, &fields[i], text_trim(value));
    return 0;
}

/* Only the first CPU's paragraph: the kernel writes the others only if they are read. */
static int read_cpuinfo(struct arena *arena, struct cpu_identity *identity)
{
    FILE *file = fopen("/proc/cpuinfo", "re");
    if (!file)
        return 0;
    char *line = NULL;
    size_t size = 0;
    int result = 0;
    while (result == 0 && getline(&line, &size, file) > 0 && *line != '\n')
        result = read_cpuinfo_line(arena, identity, line);
    free(line);
    fclose(file);
    return result;
}

static int read_live(struct arena *arena, struct cpu_identity *identity)
{
    TRY(read_cpuinfo(arena, identity));
    long long sve_bytes;
    if (identity->implementer &&
        file_read_integer("/proc/sys/abi/sve_default_vector_length", &sve_bytes))
        identity->sve_bits = (unsigned)sve_bytes * 8;
    struct utsname system;
    if (!identity->implementer && !identity->family && uname(&system) == 0)
        return set_field(arena, identity, &fields[0], system.machine);
    return 0;
}

bool machine_is_virtual(void)
{
    struct arena arena = {0};
    struct cpu_identity identity = {0};
    read_cpuinfo(&arena, &identity);
    arena_release(&arena);
    return identity.is_virtual;
}

/* Our own notes are on the root and count first; hwloc leaves its own on each socket. */
static int read_notes(struct machine_loader *loader)
{
    hwloc_obj_t root = hwloc_get_root_obj(loader->topology);
    hwloc_obj_t socket = hwloc_get_obj_by_type(loader->topology, HWLOC_OBJ_PACKAGE, 0);
    for (size_t i = 0; i < LENGTH(fields); i++) {
        const char *value = NULL;
        for (unsigned n = 0; n < root->infos_count; n++)
            if (strcmp(root->infos[n].name, fields[i].note) == 0)
                value = root->infos[n].value;
        if (!value && socket)
            value = hwloc_obj_get_info_by_name(socket, fields[i].note);
        if (value)
            TRY(set_field(loader->arena, &loader->machine->identity, &fields[i], value));
    }
    return 0;
}

static void name_arm_cpu(struct cpu_identity *identity)
{
    for (size_t i = 0; i < LENGTH(arm_names); i++) {
        if (arm_names[i].implementer != identity->implementer)
            continue;
        if (!arm_names[i].part)
            identity->vendor = arm_names[i].name;
        else if (arm_names[i].part == identity->part)
            identity->brand = arm_names[i].name;
    }
}

int read_identity(struct machine_loader *loader)
{
    struct cpu_identity *identity = &loader->machine->identity;
    *identity = (struct cpu_identity){.architecture = "", .vendor = "", .brand = ""};
    if (loader->flags & MACHINE_CPUS_ONLY)
        return 0;
    TRY(loader->machine->live ? read_live(loader->arena, identity) : read_notes(loader));
    if (!*identity->architecture)
        identity->architecture = identity->implementer ? "aarch64"
                                 : identity->family    ? "x86_64"
                                                       : "";
    name_arm_cpu(identity);
    return 0;
}

int store_identity(struct machine_loader *loader)
{
    hwloc_obj_t root = hwloc_get_root_obj(loader->topology);
    for (size_t i = 0; i < LENGTH(fields); i++) {
        const void *place = (const char *)&loader->machine->identity + fields[i].offset;
        const char *value = fields[i].format ? arena_printf(loader->arena, fields[i].format,
                                                            *(const unsigned *)place)
                                             : *(const char *const *)place;
        if (!value || hwloc_obj_add_info(root, fields[i].note, value) < 0)
            return error_no_memory();
    }
    return 0;
}
