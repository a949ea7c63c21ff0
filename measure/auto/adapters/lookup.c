#include "lookup.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { EXIT_NOT_FOUND = 127 };

struct file_search {
    uintptr_t address;
    struct loaded_file found;
};

static int look_in_file(struct dl_phdr_info *file, size_t size, void *context)
{
    (void)size;
    struct file_search *search = context;
    struct loaded_file loaded = {file->dlpi_name, file->dlpi_addr, NULL};
    bool holds = false;
    for (const ElfW(Phdr) *it = file->dlpi_phdr; it < file->dlpi_phdr + file->dlpi_phnum; it++) {
        uintptr_t start = file->dlpi_addr + it->p_vaddr;
        holds |= it->p_type == PT_LOAD && search->address - start < it->p_memsz;
        if (it->p_type == PT_DYNAMIC)
            loaded.dynamic = (const ElfW(Dyn) *)start; // NOLINT(performance-no-int-to-ptr)
    }
    if (holds)
        search->found = loaded;
    return holds;
}

struct loaded_file loaded_file_at(const void *address)
{
    struct file_search search = {.address = (uintptr_t)address};
    dl_iterate_phdr(look_in_file, &search);
    return search.found;
}

const char *file_at(const void *address)
{
    const char *path = loaded_file_at(address).path;
    return !path ? "" : *path ? basename(path) : program_invocation_short_name;
}

/* We keep the address, so its library must stay. */
static wrapped *keep(void *function)
{
    const char *library = loaded_file_at(function).path;
    if (library && *library)
        dlopen(library, RTLD_LAZY | RTLD_NOLOAD);
    dlerror();
    return (wrapped *)function;
}

wrapped *lookup_in(const char *library, const char *name)
{
    void *handle = library && *library ? dlopen(library, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    void *found = handle ? dlsym(handle, name) : NULL;
    bool is_ours = found && loaded_file_at(found).base == loaded_file_at((void *)keep).base;
    wrapped *function = keep(is_ours ? NULL : found);
    if (handle)
        dlclose(handle);
    return function;
}

wrapped *lookup_next(const char *name, const void *caller)
{
    int saved_errno = errno;
    wrapped *found = keep(dlsym(RTLD_NEXT, name));
    if (!found)
        found = lookup_in(loaded_file_at(caller).path, name);
    /* A call that the compiler turned into a jump does not tell where it came from. */
    for (const struct link_map *it = _r_debug.r_map; !found && it; it = it->l_next)
        found = lookup_in(it->l_name, name);
    errno = saved_errno;
    return found;
}

wrapped *lookup_demand(wrapped *function, const char *name)
{
    if (function)
        return function;
    dprintf(STDERR_FILENO,
            "corewise: the program calls %s, which none of its libraries has; choose other "
            "adapters, as in --auto=omp\n",
            name);
    _exit(EXIT_NOT_FOUND);
}
