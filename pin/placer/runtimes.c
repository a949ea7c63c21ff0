/* Tells which threading runtime a piece of code belongs to, by the name of its library. */
#include "placer.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

/* A name matches a file that goes on with '.', '-' or '_', since Python's wheels add a hash. */
static const char *const *const names[] = {
    [RUNTIME_OPENMP] = (const char *const[]){"libgomp", "libomp", "libiomp5", NULL},
    [RUNTIME_POOL] =
        (const char *const[]){"libtbb", "libopenblas", "libopenblasp", "libopenblas64",
                              "libscipy_openblas", "libscipy_openblas64", "libblas", NULL},
    [RUNTIME_HELPER] =
        (const char *const[]){/* MPI and its launchers */
                              "libmpi", "libmpich", "libopen-pal", "libopen-rte", "libprrte",
                              "libpmix", "libpmi", "libpmi2", "libevent", "mca", "libmca",
                              "libhcoll",
                              /* Networks; libfabric's providers are lib*-fi.so */
                              "libucs", "libucp", "libuct", "libucc", "libfabric", "libpsm2",
                              "libpsm", "libibverbs", "librdmacm",
                              /* GPUs */
                              "libcuda", "libcudart", "libcupti", "libnvidia", "libnccl",
                              "libhsa-runtime64", "libamdhip64", "libze", NULL},
};

#if __GLIBC_PREREQ(2, 35)
const char *library_at(const void *code)
{
    /* This takes no lock, so no fork() can leave one taken in its child. */
    struct dl_find_object found;
    return _dl_find_object((void *)code, &found) == 0 ? found.dlfo_link_map->l_name : "";
}
#else
struct search {
    uintptr_t address;
    const char *path;
};

static int look_in_library(struct dl_phdr_info *library, size_t size, void *context)
{
    (void)size;
    struct search *search = context;
    for (size_t i = 0; i < library->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &library->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD &&
            search->address - library->dlpi_addr - segment->p_vaddr < segment->p_memsz) {
            search->path = library->dlpi_name;
            return true;
        }
    }
    return false;
}

const char *library_at(const void *code)
{
    /* Unlike dladdr(), this searches no symbols and does not wait for a library's constructor. */
    struct search search = {(uintptr_t)code, ""};
    dl_iterate_phdr(look_in_library, &search);
    return search.path;
}
#endif

enum runtime runtime_at(const void *code)
{
    const char *file = basename(library_at(code));
    for (enum runtime runtime = RUNTIME_OPENMP; *file && runtime <= RUNTIME_HELPER; runtime++) {
        for (const char *const *name = names[runtime]; *name; name++) {
            size_t length = strlen(*name);
            if (strncmp(file, *name, length) == 0 && file[length] && strchr(".-_", file[length]))
                return runtime;
        }
    }
    return strstr(file, "-fi.so") ? RUNTIME_HELPER : RUNTIME_UNKNOWN;
}

static bool follows_call_by_name(const unsigned char *code)
{
#ifdef __aarch64__
    return code[-1] >> 2 == 0x25; /* bl */
#else
    /* call rel32, or call *rel32(%rip) without a PLT, to less than 128 MiB away. */
    return (code[-5] == 0xe8 || (code[-6] == 0xff && code[-5] == 0x15)) &&
           (code[-1] < 0x08 || code[-1] >= 0xf8);
#endif
}

/*
 * If a parallel region's last statement is a call, the compiler may turn it into a jump, and its
 * return address then lies in the runtime although the program made the call. The runtime calls
 * regions through a pointer and libc by name, so the instruction before the address tells which.
 */
enum runtime runtime_calling(const void *return_address)
{
    enum runtime runtime = runtime_at(return_address);
    return runtime != RUNTIME_UNKNOWN && follows_call_by_name(return_address) ? runtime
                                                                              : RUNTIME_UNKNOWN;
}
