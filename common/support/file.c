#include "support/file.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/error.h"

/* Reads to the end, a zero byte or past the limit. sysfs and pipes do not tell their size ahead. */
static int read_up_to(int descriptor, size_t limit, size_t expected, char **bytes, size_t *size)
{
    for (size_t capacity = 0; *size <= limit;) {
        if (*size == capacity) {
            capacity = capacity ? 2 * capacity : expected + 8192;
            char *larger = realloc(*bytes, capacity);
            if (!larger)
                return -1;
            *bytes = larger;
        }
        ssize_t got = read(descriptor, *bytes + *size, capacity - *size);
        if (got == 0)
            break;
        if (got < 0 && errno != EINTR)
            return -1;
        if (got < 0)
            continue;
        *size += (size_t)got;
        if (memchr(*bytes + *size - got, '\0', (size_t)got))
            break;
    }
    return 0;
}

int file_read_text(struct arena *arena, const char *path, size_t limit, char **text)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return error_from_errno("cannot read %s", path);
    char *bytes = NULL;
    size_t size = 0;
    int result = 0;
    struct stat status = {0};
    bool too_large = fstat(descriptor, &status) == 0 && (size_t)status.st_size > limit;
    if (!too_large && read_up_to(descriptor, limit, (size_t)status.st_size, &bytes, &size) < 0)
        result = error_from_errno("cannot read %s", path);
    else if (too_large || size > limit)
        result = error_set(EFBIG, "%s is larger than the limit of %zu MiB", path, limit >> 20);
    else if (memchr(bytes, '\0', size))
        result = error_set(EINVAL, "%s holds a zero byte; save it as plain UTF-8 text", path);
    else if (!(*text = arena_strndup(arena, bytes, size)))
        result = error_no_memory();
    free(bytes);
    close(descriptor);
    return result;
}

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

int file_list(struct arena *arena, const char *folder, const char ***names, size_t *count)
{
    struct dirent **entries;
    int found = scandir(folder, &entries, is_visible, versionsort);
    if (found < 0)
        return error_from_errno("cannot list %s", folder);
    *count = (size_t)found;
    *names = ARENA_NEW(arena, const char *, *count);
    bool complete = *names;
    for (size_t i = 0; i < *count; i++) {
        complete = complete && ((*names)[i] = arena_strdup(arena, entries[i]->d_name));
        free(entries[i]);
    }
    free(entries);
    return complete ? 0 : error_no_memory();
}

bool file_read_start(const char *path, char *buffer, size_t size)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    ssize_t length = read(descriptor, buffer, size - 1);
    close(descriptor);
    if (length < 0)
        return false;
    buffer[length] = '\0';
    return true;
}

bool file_read_value(const char *path, char *buffer, size_t size)
{
    if (!file_read_start(path, buffer, size))
        return false;
    buffer[strcspn(buffer, "\n")] = '\0';
    return true;
}

bool file_read_integer(const char *path, long long *value)
{
    char text[32], *end;
    if (!file_read_value(path, text, sizeof text))
        return false;
    *value = strtoll(text, &end, 10);
    return end != text;
}

int file_write_all(int descriptor, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t written = write(descriptor, (const char *)bytes + done, size - done);
        if (written < 0 && errno != EINTR)
            return -1;
        done += written > 0 ? (size_t)written : 0;
    }
    return 0;
}
