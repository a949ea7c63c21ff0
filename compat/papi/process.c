/* Where the program and its libraries lie, and how much memory it has. */
#include <link.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "layer.h"
#include "support/file.h"
#include "support/text.h"

static vptr_t address_in(const struct dl_phdr_info *object, ElfW(Addr) offset)
{
    return (vptr_t)(object->dlpi_addr + offset); // NOLINT(performance-no-int-to-ptr)
}

static void map_object(const struct dl_phdr_info *object, PAPI_address_map_t *map)
{
    *map = (PAPI_address_map_t){0};
    SET_TEXT(map->name, object->dlpi_name);
    for (const ElfW(Phdr) *part = object->dlpi_phdr; part < object->dlpi_phdr + object->dlpi_phnum;
         part++) {
        vptr_t start = address_in(object, part->p_vaddr);
        vptr_t end = address_in(object, part->p_vaddr + part->p_memsz);
        if (part->p_type == PT_LOAD && part->p_flags & PF_X) {
            map->text_start = map->text_start ? map->text_start : start;
            map->text_end = end;
        } else if (part->p_type == PT_LOAD && part->p_flags & PF_W) {
            map->data_start = map->data_start ? map->data_start : start;
            map->data_end = map->bss_start = address_in(object, part->p_vaddr + part->p_filesz);
            map->bss_end = end;
        }
    }
}

static PAPI_exe_info_t executable;

/* The program comes first. */
static int map_program(struct dl_phdr_info *object, size_t size, void *map)
{
    (void)size;
    map_object(object, map);
    return 1;
}

static void describe_executable(void)
{
    dl_iterate_phdr(map_program, &executable.address_info);
    if (readlink("/proc/self/exe", executable.fullname, sizeof executable.fullname - 1) < 0)
        SET_TEXT(executable.fullname, program_invocation_name);
    const char *slash = strrchr(executable.fullname, '/');
    SET_TEXT(executable.address_info.name, slash ? slash + 1 : executable.fullname);
}

const PAPI_exe_info_t *PAPI_get_executable_info(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, describe_executable);
    return &executable;
}

/* The program has no name here, and the kernel's own library no path. */
static int map_library(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size;
    PAPI_shlib_info_t *libraries = context;
    if (!strchr(object->dlpi_name, '/'))
        return 0;
    PAPI_address_map_t *maps =
        reallocarray(libraries->map, (size_t)libraries->count + 1, sizeof *maps);
    if (!maps)
        return fail(PAPI_ENOMEM);
    libraries->map = maps;
    map_object(object, &maps[libraries->count]);
    libraries->count += maps[libraries->count].text_start != NULL;
    return 0;
}

const PAPI_shlib_info_t *PAPI_get_shared_lib_info(void)
{
    static PAPI_shlib_info_t libraries;
    pthread_mutex_lock(&table_locks.libraries);
    libraries.count = 0;
    int status = dl_iterate_phdr(map_library, &libraries);
    pthread_mutex_unlock(&table_locks.libraries);
    return status < 0 ? NULL : &libraries;
}

static long long kilobytes(const char *status, const char *key)
{
    return (long long)text_number_after(status, key);
}

int PAPI_get_dmem_info(PAPI_dmem_info_t *memory)
{
    enum { LARGEST_STATUS = 1 << 20 };
    if (!memory)
        return fail(PAPI_EINVAL);
    struct arena arena = {0};
    char *status;
    bool is_read = file_read_text(&arena, "/proc/self/status", LARGEST_STATUS, &status) >= 0;
    if (is_read)
        *memory = (PAPI_dmem_info_t){
            .peak = kilobytes(status, "\nVmPeak:"),
            .size = kilobytes(status, "\nVmSize:"),
            .resident = kilobytes(status, "\nVmRSS:"),
            .high_water_mark = kilobytes(status, "\nVmHWM:"),
            .shared = kilobytes(status, "\nRssFile:") + kilobytes(status, "\nRssShmem:"),
            .text = kilobytes(status, "\nVmExe:"),
            .library = kilobytes(status, "\nVmLib:"),
            .heap = kilobytes(status, "\nVmData:"),
            .locked = kilobytes(status, "\nVmLck:"),
            .stack = kilobytes(status, "\nVmStk:"),
            .pagesize = getpagesize(),
            .pte = kilobytes(status, "\nVmPTE:"),
        };
    arena_release(&arena);
    return is_read ? PAPI_OK : fail_because(PAPI_ESYS, "cannot read /proc/self/status");
}
