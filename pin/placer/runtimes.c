/* Tells which threading runtime the program uses, and which one a piece of code belongs to. */
#include "placer.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

#include "launch/image.h"

/*
 * The loader sets each of these weak references if the executable, or a library that it was linked
 * with, defines the name. So they identify a runtime without a search or a lock.
 */
#define IF_LINKED __attribute__((weak, visibility("default")))
IF_LINKED int omp_in_parallel(void);
IF_LINKED void MPI_Comm_rank(void), Py_Initialize(void);
IF_LINKED void JLI_Launch(void), crosscall2(void), napi_module_register(void), mono_jit_init(void);
IF_LINKED extern const char DotNetRuntimeInfo[];

bool program_uses_openmp(void)
{
    return omp_in_parallel;
}

bool program_uses_mpi(void)
{
    /* The adapter of measure --auto has MPI_Init in any program. */
    return MPI_Comm_rank;
}

const char *program_managed_runtime(void)
{
    if (JLI_Launch)
        return "Java";
    if (napi_module_register)
        return "Node";
    if (DotNetRuntimeInfo || mono_jit_init)
        return ".NET";
    /* A Go program need not export anything, and its runtime may be a library of a C program. */
    return (crosscall2 && !*library_at((void *)crosscall2)) || image_is_go("/proc/self/exe") ? "Go"
                                                                                             : NULL;
}

bool in_parallel_region(void)
{
    /* Any other thread would become known to the OpenMP runtime by asking it. */
    return in_openmp_team || (omp_in_parallel && is_main_thread() && omp_in_parallel());
}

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
    return runtime_of_library(library_at(code));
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

bool library_is_calling(const void *return_address)
{
    bool is_python = Py_Initialize && !*library_at((void *)Py_Initialize);
    return is_python || (*library_at(return_address) && follows_call_by_name(return_address));
}
