#include "launch/image.h"

#include <elf.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#ifdef __aarch64__
enum { OWN_MACHINE = EM_AARCH64 };
#else
enum { OWN_MACHINE = EM_X86_64 };
#endif

/* As the kernel has them. */
enum { FIRST_LINE_SIZE = 256, MOST_INTERPRETERS = 4 };

/* An open file with its first bytes, which as a rule hold all that we need. */
struct image {
    int file;
    size_t head_size;
    union {
        Elf64_Ehdr elf;
        char text[4 * FIRST_LINE_SIZE];
    } head;
};

static bool can_run(const char *path, struct stat *file)
{
    return stat(path, file) == 0 && S_ISREG(file->st_mode) && access(path, X_OK) == 0;
}

bool image_find(const char *name, char path[PATH_MAX])
{
    const char *folders = strchr(name, '/') ? "" : getenv("PATH");
    size_t name_size = strlen(name) + 1;
    for (folders = folders ? folders : "/bin:/usr/bin";; folders++) {
        size_t length = strcspn(folders, ":");
        if (length + 1 + name_size <= PATH_MAX) {
            char *end = mempcpy(path, folders, length);
            if (length)
                *end++ = '/';
            memcpy(end, name, name_size);
            if (can_run(path, &(struct stat){0}))
                return true;
        }
        folders += length;
        if (!*folders)
            return false;
    }
}

static bool open_image(const char *path, struct image *image)
{
    *image = (struct image){.file = open(path, O_RDONLY | O_CLOEXEC)};
    if (image->file < 0)
        return false;
    ssize_t size = read(image->file, &image->head, sizeof image->head);
    image->head_size = size > 0 ? (size_t)size : 0;
    return true;
}

static bool read_at(const struct image *image, uint64_t offset, void *bytes, size_t size)
{
    if (offset > image->head_size || size > image->head_size - offset)
        return pread(image->file, bytes, size, (off_t)offset) == (ssize_t)size;
    memcpy(bytes, image->head.text + offset, size);
    return true;
}

static bool read_segment(const struct image *image, size_t index, Elf64_Phdr *segment)
{
    const Elf64_Ehdr *elf = &image->head.elf;
    return index < elf->e_phnum &&
           read_at(image, elf->e_phoff + index * sizeof *segment, segment, sizeof *segment);
}

/* Whether the text lies in the first bytes of a segment. */
static bool segment_opens_with(const struct image *image, const Elf64_Phdr *segment,
                               const char *text, size_t length)
{
    char bytes[FIRST_LINE_SIZE];
    size_t size = segment->p_filesz < sizeof bytes ? segment->p_filesz : sizeof bytes;
    return read_at(image, segment->p_offset, bytes, size) && memmem(bytes, size, text, length);
}

/* Go leaves a note of type 4 with its build id, and its own linker starts the data with a mark. */
static bool has_go_mark(const struct image *image)
{
    static const char note[] = "\4\0\0\0Go\0", data[] = "\xff Go buildinf:";
    Elf64_Phdr segment;
    for (size_t i = 0; read_segment(image, i, &segment); i++)
        if ((segment.p_type == PT_NOTE && segment_opens_with(image, &segment, note, sizeof note)) ||
            (segment.p_type == PT_LOAD && segment.p_flags & PF_W &&
             segment_opens_with(image, &segment, data, strlen(data))))
            return true;
    return false;
}

static enum image_kind kind_of_program(const struct image *image, const struct stat *about)
{
    const Elf64_Ehdr *elf = &image->head.elf;
    if (memcmp(elf->e_ident, ELFMAG, SELFMAG) != 0)
        return IMAGE_DYNAMIC;
    if (elf->e_machine != OWN_MACHINE || elf->e_ident[EI_CLASS] != ELFCLASS64)
        return IMAGE_FOREIGN;
    Elf64_Phdr segment;
    size_t count = 0;
    for (; read_segment(image, count, &segment); count++)
        if (segment.p_type == PT_INTERP)
            return segment_opens_with(image, &segment, "/ld-musl", strlen("/ld-musl"))
                       ? IMAGE_FOREIGN
                       : IMAGE_DYNAMIC;
    if (!count || count < elf->e_phnum || about->st_mode & (S_ISUID | S_ISGID) ||
        fgetxattr(image->file, "security.capability", NULL, 0) >= 0)
        return IMAGE_DYNAMIC;
    return has_go_mark(image) ? IMAGE_STATIC_GO : IMAGE_STATIC;
}

enum image_kind image_kind(const char *path)
{
    char line[FIRST_LINE_SIZE + 1] = "";
    for (int depth = 0; depth <= MOST_INTERPRETERS; depth++) {
        struct stat about;
        struct image image;
        if (!can_run(path, &about) || !open_image(path, &image))
            break;
        enum image_kind kind = kind_of_program(&image, &about);
        close(image.file);
        if (strncmp(image.head.text, "#!", 2) != 0)
            return kind;
        memcpy(line, image.head.text, FIRST_LINE_SIZE);
        char *interpreter = line + 2 + strspn(line + 2, " \t");
        interpreter[strcspn(interpreter, " \t\n")] = '\0';
        path = interpreter;
    }
    return IMAGE_DYNAMIC;
}

bool image_is_go(const char *path)
{
    struct image image;
    if (!open_image(path, &image))
        return false;
    bool is_go = has_go_mark(&image);
    close(image.file);
    return is_go;
}

bool image_mentions(const char *path, const char *text, size_t length)
{
    struct stat about;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    size_t size = fstat(file, &about) == 0 ? (size_t)about.st_size : 0;
    void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    if (bytes == MAP_FAILED)
        return false;
    bool has_it = memmem(bytes, size, text, length);
    munmap(bytes, size);
    return has_it;
}

bool image_has_thread_counts(char *const *argv)
{
    bool is_mdrun = false;
    for (; argv && *argv; argv++) {
        if (is_mdrun && (strcmp(*argv, "-ntomp") == 0 || strcmp(*argv, "-ntmpi") == 0 ||
                         strcmp(*argv, "-nt") == 0))
            return true;
        is_mdrun |= strncmp(basename(*argv), "mdrun", strlen("mdrun")) == 0;
    }
    return false;
}

bool image_is_guarded(const char *path)
{
    struct stat about;
    struct statvfs mount;
    if (!can_run(path, &about) || statvfs(path, &mount) < 0)
        return false;
    bool raises = (about.st_mode & S_ISUID && about.st_uid != geteuid()) ||
                  (about.st_mode & S_ISGID && about.st_gid != getegid()) ||
                  (geteuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0);
    bool is_barred = mount.f_flag & ST_NOSUID || prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) == 1;
    return (raises && !is_barred) || access(path, R_OK) < 0;
}

size_t image_follower_word_count(char *const *argv)
{
    size_t count = 3;
    while (argv && *argv++)
        count++;
    return count;
}

void image_follower_words(char **words, const char *follower, const char *path, char *const *argv)
{
    *words++ = (char *)follower;
    *words++ = (char *)path;
    while (argv && *argv)
        *words++ = *argv++;
    *words = NULL;
}
