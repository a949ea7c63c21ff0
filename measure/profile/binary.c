#include "profile/binary.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "cli/message.h"
#include "support/clock.h"
#include "support/process.h"
#include "support/text.h"

#define DEBUG_FOLDER "/usr/lib/debug"
#define DELETED " (deleted)"
#define TEXT(binary, ...) ((char *)allocated(arena_printf(&(binary)->arena, __VA_ARGS__)))

enum { MOST_SEGMENTS = 32, CLOCK_SLACK_SECONDS = 2, MOST_COPIED_BYTES = 1 << 28 };

static struct binary *binary_new(const char *path)
{
    struct binary *binary = allocated(calloc(1, sizeof *binary));
    size_t length = strlen(path) - (text_ends_with(path, DELETED) ? strlen(DELETED) : 0);
    binary->path = TEXT(binary, "%.*s", (int)length, path);
    const char *slash = strrchr(binary->path, '/');
    binary->name = slash ? slash + 1 : binary->path;
    binary->descriptor = binary->debug_descriptor = -1;
    return binary;
}

static int open_regular(const char *path, struct stat *status)
{
    if (stat(path, status) < 0 || !S_ISREG(status->st_mode))
        return -1;
    return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

/* An overlay shows another device than the mapping has, and may add high bits to the inode. */
static int open_mapped_file(struct binary *binary, pid_t pid, const struct mapping *mapping)
{
    const char *paths[] = {TEXT(binary, "/proc/%d/root%s", (int)pid, binary->path), binary->path,
                           TEXT(binary, "/proc/%d/exe", (int)pid),
                           TEXT(binary, "/proc/%d/map_files/%" PRIx64 "-%" PRIx64, (int)pid,
                                mapping->start, mapping->end)};
    for (size_t i = 0; i < LENGTH(paths); i++) {
        int descriptor = open_regular(paths[i], &binary->file);
        if (descriptor >= 0 && (uint32_t)binary->file.st_ino == (uint32_t)mapping->inode)
            return descriptor;
        if (descriptor >= 0)
            close(descriptor);
    }
    return -1;
}

static bool copy_bytes(int memory, uint64_t address, int file, uint64_t offset, uint64_t size)
{
    char buffer[1 << 16];
    for (uint64_t done = 0; done < size; done += sizeof buffer) {
        ssize_t part = (ssize_t)MIN(size - done, sizeof buffer);
        if (pread(memory, buffer, (size_t)part, (off_t)(address + done)) != part ||
            pwrite(file, buffer, (size_t)part, (off_t)(offset + done)) != part)
            return false;
    }
    return true;
}

/* The loader has added the base to the addresses in the dynamic segment. */
static bool copy_dynamic(int memory, uint64_t base, int file, const Elf64_Phdr *segment)
{
    for (uint64_t at = 0; at < segment->p_filesz; at += sizeof(Elf64_Dyn)) {
        Elf64_Dyn entry;
        if (pread(memory, &entry, sizeof entry, (off_t)(base + segment->p_vaddr + at)) <= 0)
            return false;
        entry.d_un.d_ptr -= entry.d_un.d_ptr >= base ? base : 0;
        if (pwrite(file, &entry, sizeof entry, (off_t)(segment->p_offset + at)) <= 0)
            return false;
    }
    return true;
}

/* The segments have the build id, the exported symbols and the unwinding tables. */
static bool copy_segments(int memory, uint64_t base, int file)
{
    Elf64_Ehdr header;
    Elf64_Phdr segments[MOST_SEGMENTS];
    if (pread(memory, &header, sizeof header, (off_t)base) != sizeof header ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_ident[EI_CLASS] != ELFCLASS64 ||
        header.e_type != ET_DYN || header.e_phnum > MOST_SEGMENTS ||
        pread(memory, segments, sizeof segments, (off_t)(base + header.e_phoff)) != sizeof segments)
        return false;
    for (const Elf64_Phdr *it = segments; it < segments + header.e_phnum; it++) {
        if (it->p_filesz > MOST_COPIED_BYTES ||
            (it->p_type == PT_LOAD && !(it->p_flags & PF_W) &&
             !copy_bytes(memory, base + it->p_vaddr, file, it->p_offset, it->p_filesz)) ||
            (it->p_type == PT_DYNAMIC && !copy_dynamic(memory, base, file, it)))
            return false;
    }
    header.e_shoff = header.e_shnum = header.e_shstrndx = 0;
    return pwrite(file, &header, sizeof header, 0) == sizeof header;
}

/* Of a library that was deleted before we saw it, only what its process has loaded is left. */
static int copy_from_process(struct binary *binary, pid_t pid, uint64_t base)
{
    int memory = open(TEXT(binary, "/proc/%d/mem", (int)pid), O_RDONLY | O_CLOEXEC);
    if (memory < 0)
        return -1;
    int file = memfd_create("binary", MFD_CLOEXEC);
    if (file >= 0 && (!copy_segments(memory, base, file) || fstat(file, &binary->file) < 0)) {
        close(file);
        file = -1;
    }
    close(memory);
    return file;
}

/* The kernel gives all 64-bit processes the same vDSO, and puts it above 4 GiB only in those. */
static void use_own_vdso(struct binary *binary, const struct mapping *mapping)
{
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel gives the address as a number
    const Elf64_Ehdr *own = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);
    if (!own || mapping->start <= UINT32_MAX)
        return;
    size_t size = own->e_shoff + (size_t)own->e_shnum * own->e_shentsize;
    binary->elf = libdw.elf_memory(allocated(arena_copy(&binary->arena, own, size, 1)), size);
}

struct binary *binary_open(pid_t pid, const struct mapping *mapping, const char *path)
{
    struct binary *binary = binary_new(path);
    binary->device = mapping->device;
    binary->inode = mapping->inode;
    if (strcmp(path, "[vdso]") == 0)
        use_own_vdso(binary, mapping);
    else if ((binary->descriptor = open_mapped_file(binary, pid, mapping)) < 0)
        binary->descriptor = copy_from_process(binary, pid, mapping->start - mapping->offset);
    return binary;
}

struct binary *binary_for_generated_code(pid_t pid)
{
    struct binary *binary = binary_new("[generated]");
    binary->generator = pid;
    char path[32];
    struct process_stat process;
    snprintf(path, sizeof path, "/proc/%d", (int)pid);
    stat(path, &binary->file);
    /* A process that has ended already began only just now. */
    time_t age = process_read_stat(pid, &process)
                     ? (time_t)(clock_read_ns(CLOCK_BOOTTIME) / 1000000000 -
                                process.start_ticks / (uint64_t)sysconf(_SC_CLK_TCK))
                     : 0;
    binary->file.st_mtime = time(NULL) - age - CLOCK_SLACK_SECONDS;
    return binary;
}

bool binary_has_changed(const struct binary *binary)
{
    struct stat now;
    return binary->descriptor >= 0 && fstat(binary->descriptor, &now) == 0 &&
           (now.st_size != binary->file.st_size ||
            now.st_mtim.tv_sec != binary->file.st_mtim.tv_sec ||
            now.st_mtim.tv_nsec != binary->file.st_mtim.tv_nsec);
}

void binary_close(struct binary *binary)
{
    if (binary->frames)
        libdw.dwarf_cfi_end(binary->frames);
    libdw.elf_end(binary->elf);
    libdw.elf_end(binary->debug_elf);
    if (binary->descriptor >= 0)
        close(binary->descriptor);
    if (binary->debug_descriptor >= 0)
        close(binary->debug_descriptor);
    arena_release(&binary->arena);
    free(binary);
}

/* It is read, not mapped, so that a file which shrinks meanwhile cannot end us with SIGBUS. */
static Elf *read_elf(int descriptor)
{
    Elf *elf = descriptor < 0 ? NULL : libdw.elf_begin(descriptor, ELF_C_READ, NULL);
    if (elf && libdw.elf_kind(elf) == ELF_K_ELF)
        return elf;
    libdw.elf_end(elf);
    return NULL;
}

Elf *binary_elf(struct binary *binary)
{
    if (binary->is_read)
        return binary->elf;
    binary->is_read = true;
    if (!binary->elf && !binary_has_changed(binary))
        binary->elf = read_elf(binary->descriptor);
    size_t count;
    if (!binary->elf || libdw.elf_getphdrnum(binary->elf, &count) < 0)
        return binary->elf;
    GElf_Phdr segment;
    for (size_t i = 0; i < count && libdw.gelf_getphdr(binary->elf, (int)i, &segment); i++)
        or_die(ARENA_PUSH(&binary->arena, binary->segments, binary->segment_count, segment));
    binary->frames = libdw.dwarf_getcfi_elf(binary->elf);
    return binary->elf;
}

/* Only the build id proves that a debug file is this binary's. */
static bool try_debug_file(struct binary *binary, const char *path, const void *id, ssize_t size)
{
    struct stat status;
    const void *own_id;
    int descriptor = open_regular(path, &status);
    Elf *elf = read_elf(descriptor);
    if (elf && status.st_ino != binary->file.st_ino &&
        libdw.dwelf_elf_gnu_build_id(elf, &own_id) == size &&
        memcmp(id, own_id, (size_t)size) == 0) {
        binary->debug_elf = elf;
        binary->debug_descriptor = descriptor;
        return true;
    }
    libdw.elf_end(elf);
    if (descriptor >= 0)
        close(descriptor);
    return false;
}

Elf *binary_separate_debug_elf(struct binary *binary)
{
    if (binary->is_debug_sought || !binary_elf(binary))
        return binary->debug_elf;
    binary->is_debug_sought = true;
    const void *id;
    ssize_t size = libdw.dwelf_elf_gnu_build_id(binary->elf, &id);
    if (size <= 0 || size > 64)
        return NULL;
    const char *by_id = DEBUG_FOLDER "/.build-id/";
    for (ssize_t i = 0; i < size; i++)
        by_id = TEXT(binary, "%s%02x%s", by_id, ((const unsigned char *)id)[i], i ? "" : "/");
    GElf_Word checksum;
    const char *link = libdw.dwelf_elf_gnu_debuglink(binary->elf, &checksum);
    link = link ? link : TEXT(binary, "%s.debug", binary->name);
    const char *folder = TEXT(binary, "%.*s", (int)(binary->name - binary->path), binary->path);
    const char *paths[] = {TEXT(binary, "%s.debug", by_id), TEXT(binary, "%s%s", folder, link),
                           TEXT(binary, "%s.debug/%s", folder, link),
                           TEXT(binary, DEBUG_FOLDER "%s%s", folder, link)};
    for (size_t i = 0; i < LENGTH(paths) && !try_debug_file(binary, paths[i], id, size); i++)
        continue;
    return binary->debug_elf;
}

const GElf_Phdr *binary_segment(struct binary *binary, uint32_t type)
{
    binary_elf(binary);
    for (size_t i = 0; i < binary->segment_count; i++)
        if (binary->segments[i].p_type == type)
            return &binary->segments[i];
    return NULL;
}

const unsigned char *binary_bytes(struct binary *binary, uint64_t address, size_t *size)
{
    binary_elf(binary);
    for (size_t i = 0; i < binary->segment_count; i++) {
        const GElf_Phdr *segment = &binary->segments[i];
        uint64_t within = address - segment->p_vaddr;
        if (segment->p_type != PT_LOAD || within >= segment->p_filesz)
            continue;
        *size = MIN(*size, segment->p_filesz - within);
        Elf_Data *data = libdw.elf_getdata_rawchunk(
            binary->elf, (int64_t)(segment->p_offset + within), *size, ELF_T_BYTE);
        return data ? data->d_buf : NULL;
    }
    return NULL;
}

Dwarf_Frame *binary_frame(struct binary *binary, uint64_t address)
{
    Dwarf_Frame *frame;
    bool is_found = binary_elf(binary) && binary->frames &&
                    libdw.dwarf_cfi_addrframe(binary->frames, address, &frame) == 0;
    return is_found ? frame : NULL;
}

uint64_t binary_address(struct binary *binary, uint64_t offset)
{
    binary_elf(binary);
    for (size_t i = 0; i < binary->segment_count; i++) {
        const GElf_Phdr *segment = &binary->segments[i];
        if (segment->p_type == PT_LOAD && offset - segment->p_offset < segment->p_filesz)
            return offset - segment->p_offset + segment->p_vaddr;
    }
    return offset;
}
