#include "launch/image.h"

#include <elf.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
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

union head {
    Elf64_Ehdr elf;
    char text[FIRST_LINE_SIZE + 1];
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

static bool lacks_loader(int file, const Elf64_Ehdr *elf)
{
    if (memcmp(elf->e_ident, ELFMAG, SELFMAG) != 0 || elf->e_machine != OWN_MACHINE ||
        elf->e_ident[EI_CLASS] != ELFCLASS64)
        return false;
    for (size_t i = 0; i < elf->e_phnum; i++) {
        Elf64_Phdr segment;
        off_t offset = (off_t)(elf->e_phoff + i * sizeof segment);
        if (pread(file, &segment, sizeof segment, offset) != sizeof segment ||
            segment.p_type == PT_INTERP)
            return false;
    }
    return elf->e_phnum > 0;
}

bool image_is_static(const char *path)
{
    union head head;
    for (int depth = 0; depth <= MOST_INTERPRETERS; depth++) {
        struct stat about;
        int file = can_run(path, &about) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
        if (file < 0)
            return false;
        memset(&head, 0, sizeof head);
        bool is_static = read(file, &head, FIRST_LINE_SIZE) > 0 && lacks_loader(file, &head.elf) &&
                         !(about.st_mode & (S_ISUID | S_ISGID)) &&
                         fgetxattr(file, "security.capability", NULL, 0) < 0;
        close(file);
        if (strncmp(head.text, "#!", 2) != 0)
            return is_static;
        char *interpreter = head.text + 2 + strspn(head.text + 2, " \t");
        interpreter[strcspn(interpreter, " \t\n")] = '\0';
        path = interpreter;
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
