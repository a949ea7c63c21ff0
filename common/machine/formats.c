#include "machine/formats.h"

#include <hwloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/error.h"
#include "support/text.h"

/* Where the value of one of a tag's attributes starts, or NULL. `key` is like ` name="`. */
static const char *value_in(const char *tag, const char *key)
{
    const char *found = memmem(tag, strcspn(tag, ">"), key, strlen(key));
    return found ? found + strlen(key) : NULL;
}

static const char *end_of(const char *tag)
{
    const char *end = strchrnul(tag, '>');
    return end + (*end != '\0');
}

/* hwloc 2 drops the root's online_cpuset, which alone tells a reserved CPU from an offline one. */
static int note_online_cpus(struct arena *arena, const char *root, char **xml)
{
    const char *value = value_in(root, " online_cpuset=\""), *rest = end_of(root);
    if (!value)
        return 0;
    char *mask = arena_strndup(arena, value, strcspn(value, "\"")), *list = NULL;
    hwloc_bitmap_t online = hwloc_bitmap_alloc();
    bool had_memory = mask && online;
    if (had_memory && hwloc_bitmap_sscanf(online, mask) == 0 && hwloc_bitmap_weight(online) > 0 &&
        hwloc_bitmap_list_asprintf(&list, online) >= 0)
        *xml = arena_printf(arena, "%.*s<info name=\"" ONLINE_NOTE "\" value=\"%s\"/>%s",
                            (int)(rest - *xml), *xml, list, rest);
    free(list);
    hwloc_bitmap_free(online);
    return had_memory && *xml ? 0 : error_no_memory();
}

/* Format 3 has a bit for each type of device, where format 2 has one number. */
static unsigned device_type_in_format_2(unsigned long bits)
{
    enum { STORAGE = 1, MEMORY = 2, GPU = 4, COPROCESSOR = 8, NETWORK = 16, OPENFABRICS = 32 };
    enum { AS_BLOCK, AS_GPU, AS_NETWORK, AS_OPENFABRICS, AS_DMA, AS_COPROCESSOR };
    if (bits & (STORAGE | MEMORY))
        return AS_BLOCK;
    if (bits & (NETWORK | OPENFABRICS))
        return bits & OPENFABRICS ? AS_OPENFABRICS : AS_NETWORK;
    if (bits & (GPU | COPROCESSOR))
        return bits & COPROCESSOR ? AS_COPROCESSOR : AS_GPU;
    return AS_DMA;
}

static void write_objects(FILE *stream, const char *from, const char *end)
{
    static const char key[] = " osdev_type=\"";
    for (const char *at; (at = memmem(from, (size_t)(end - from), key, strlen(key)));) {
        char *rest;
        unsigned long bits = strtoul(at + strlen(key), &rest, 10);
        fprintf(stream, "%.*s%s%u", (int)(at - from), from, key, device_type_in_format_2(bits));
        from = rest;
    }
    fwrite(from, 1, (size_t)(end - from), stream);
}

/* Format 3 has notes on the whole machine after the tree. In format 2 they are the root's. */
static void write_outer_notes(FILE *stream, const char *tag)
{
    bool in_kind = false;
    for (; (tag = strchr(tag, '<')); tag = end_of(tag)) {
        if (text_starts_with(tag, "<cpukind") || text_starts_with(tag, "</cpukind"))
            in_kind = tag[1] != '/' && end_of(tag)[-2] != '/';
        else if (text_starts_with(tag, "<info ") && !in_kind)
            fwrite(tag, 1, (size_t)(end_of(tag) - tag), stream);
    }
}

static int convert_format_3(struct arena *arena, const char *root, char **xml)
{
    const char *children = end_of(root), *after_tree = children;
    for (const char *at = children; (at = strstr(at, "</object>"));)
        after_tree = at = end_of(at);
    char *text = NULL;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    if (!stream)
        return error_no_memory();
    fprintf(stream, "<?xml version=\"1.0\"?>\n<topology version=\"2.0\">\n%.*s",
            (int)(children - root), root);
    write_outer_notes(stream, after_tree);
    write_objects(stream, children, after_tree);
    /* hwloc 2 stops at the first element here that it does not know, and those come last. */
    fputs(after_tree, stream);
    *xml = fclose(stream) == 0 ? arena_strdup(arena, text) : NULL;
    free(text);
    return *xml ? 0 : error_no_memory();
}

int convert_format(struct arena *arena, const char *name, char **xml)
{
    const char *topology = strstr(*xml, "<topology");
    const char *root = topology ? strstr(topology, "<object") : NULL;
    if (!root)
        return 0;
    const char *value = value_in(topology, " version=\"");
    unsigned long version = value ? strtoul(value, NULL, 10) : 1;
    if (version > 3)
        return error_set(ENOTSUP,
                         "%s has format %lu of hwloc's XML, and 1 to 3 are known; save the machine "
                         "again with 'topo -o node.xml'",
                         name, version);
    if (version == 3)
        return convert_format_3(arena, root, xml);
    return version == 1 ? note_online_cpus(arena, root, xml) : 0;
}
