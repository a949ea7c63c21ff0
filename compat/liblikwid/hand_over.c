/*
 * A site's LIKWID may have parts that we lack, such as nvmon_* for GPUs. A program that calls one
 * would die at that call. Nor can it have both libraries, each of which keeps its own state. So
 * before it begins, it is started again with our folder taken off LD_LIBRARY_PATH.
 */
#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "layer.h"
#include "support/text.h"

static bool is_likwids_and_missing(void *program, const char *name)
{
    static const char *const prefixes[] = {"likwid_",   "nvmon_",   "rocmon_", "sysFeatures_",
                                           "topology_", "gpustr_",  "get_gpu", "get_cuda",
                                           "get_rocm",  "perfmon_", "HPM"};
    for (size_t i = 0; i < LENGTH(prefixes); i++)
        if (text_starts_with(name, prefixes[i]))
            return !dlsym(program, name);
    return false;
}

static uintptr_t dynamic_value(const struct link_map *object, int tag)
{
    for (const ElfW(Dyn) *entry = object->l_ld; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    return 0;
}

/* The loader has made these addresses absolute, unless it could not write there. */
static const void *dynamic_table(const struct link_map *object, int tag)
{
    uintptr_t address = dynamic_value(object, tag);
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    return (const void *)(address < object->l_addr ? address + object->l_addr : address);
}

/* Of the functions that the object binds at their first call, one of LIKWID's that nobody has. */
static const char *missing_call(void *program, const struct link_map *object)
{
    if (dynamic_value(object, DT_PLTREL) != DT_RELA)
        return NULL;
    const Elf64_Rela *calls = dynamic_table(object, DT_JMPREL);
    const Elf64_Sym *symbols = dynamic_table(object, DT_SYMTAB);
    const char *names = dynamic_table(object, DT_STRTAB);
    for (size_t i = dynamic_value(object, DT_PLTRELSZ) / sizeof *calls; i--;) {
        const Elf64_Sym *symbol = &symbols[ELF64_R_SYM(calls[i].r_info)];
        if (symbol->st_shndx == SHN_UNDEF && ELF64_ST_BIND(symbol->st_info) == STB_GLOBAL &&
            is_likwids_and_missing(program, names + symbol->st_name))
            return names + symbol->st_name;
    }
    return NULL;
}

static bool holds_us(struct arena *arena, const char *folder)
{
    const char *path = arena_printf(arena, "%s/liblikwid-5.3.so", folder);
    return path && access(path, F_OK) == 0;
}

/* NULL if it is not LD_LIBRARY_PATH that leads to us. */
static const char *path_without_us(struct arena *arena)
{
    const char *path = secure_getenv("LD_LIBRARY_PATH"), *kept = "";
    char *rest = path ? arena_strdup(arena, path) : NULL;
    bool had_us = false;
    for (const char *folder; kept && (folder = strsep(&rest, ":"));) {
        if (holds_us(arena, folder))
            had_us = true;
        else
            kept = arena_printf(arena, "%s:%s", kept, folder);
    }
    return had_us && kept ? kept + (*kept == ':') : NULL;
}

static void start_again(char **arguments, const char *call)
{
    struct arena arena = {0};
    char program[PATH_MAX];
    const char *path = path_without_us(&arena);
    if (path && realpath("/proc/self/exe", program)) {
        warn_user("this program calls %s, so it gets the site's own LIKWID", call);
        setenv("LD_LIBRARY_PATH", path, true);
        execv(program, arguments);
        reported("start the program again", error_from_errno("%s", program));
    }
    arena_release(&arena);
}

/* A library that dlopen() is loading is not yet. That program has begun, and must go on. */
static bool is_in_scope(void *program)
{
    Dl_info ours, found;
    void *function = dlsym(program, "likwid_markerInit");
    return function && dladdr(function, &found) && dladdr((void *)is_in_scope, &ours) &&
           found.dli_fbase == ours.dli_fbase;
}

/* Without AT_BASE, /proc/self/exe is the loader, which the user has run by hand. */
__attribute__((constructor)) static void hand_over_if_needed(int count, char **arguments)
{
    void *program = count > 0 && getauxval(AT_BASE) ? dlopen(NULL, RTLD_LAZY) : NULL;
    struct link_map *object = NULL;
    if (program && is_in_scope(program))
        dlinfo(program, RTLD_DI_LINKMAP, &object);
    const char *call = NULL;
    for (; object && !call; object = object->l_next)
        call = missing_call(program, object);
    if (call)
        start_again(arguments, call);
    if (program)
        dlclose(program);
}
