#include "bound_runtime.h"

#include <stdbool.h>
#include <string.h>

// NOLINTBEGIN(performance-no-int-to-ptr): ELF has addresses as integers

/* The loader has made the addresses in the dynamic section absolute. */
static uintptr_t dynamic_value(const struct loaded_file *file, ElfW(Sxword) tag)
{
    for (const ElfW(Dyn) *it = file->dynamic; it && it->d_tag != DT_NULL; it++)
        if (it->d_tag == tag)
            return it->d_un.d_val;
    return 0;
}

static bool is_of_openmp(const char *name)
{
    return strncmp(name, "omp_", strlen("omp_")) == 0 ||
           strncmp(name, "GOMP_", strlen("GOMP_")) == 0;
}

/* A call that is not bound yet leads into the file itself, and one that we stand in for to us. */
static const char *search(const struct loaded_file *file, ElfW(Sxword) table, ElfW(Sxword) size)
{
    const ElfW(Sym) *symbols = (const ElfW(Sym) *)dynamic_value(file, DT_SYMTAB);
    const char *names = (const char *)dynamic_value(file, DT_STRTAB);
    const ElfW(Rela) *slots = (const ElfW(Rela) *)dynamic_value(file, table);
    size_t count = symbols && names && slots ? dynamic_value(file, size) / sizeof *slots : 0;
    for (size_t i = 0; i < count; i++) {
        size_t symbol = ELF64_R_SYM(slots[i].r_info);
        if (!symbol || !is_of_openmp(names + symbols[symbol].st_name))
            continue;
        struct loaded_file target = loaded_file_at(*(void **)(file->base + slots[i].r_offset));
        if (target.path && target.dynamic != file->dynamic &&
            target.dynamic != loaded_file_at((void *)search).dynamic)
            return target.path;
    }
    return NULL;
}

// NOLINTEND(performance-no-int-to-ptr)

const char *bound_runtime(const struct loaded_file *file)
{
    const char *path = search(file, DT_JMPREL, DT_PLTRELSZ);
    return path ? path : search(file, DT_RELA, DT_RELASZ);
}
