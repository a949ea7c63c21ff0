#include "machine/hwmon.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/file.h"
#include "support/text.h"

struct channel_search {
    struct arena *arena;
    const char *drivers, *kind;
    struct hwmon_channel *channels;
    size_t count;
};

/* "" if the file cannot be read, and NULL when memory runs out. */
static const char *text_in(struct arena *arena, const char *folder, const char *stem,
                           const char *suffix)
{
    char path[PATH_MAX], text[128];
    snprintf(path, sizeof path, "%s/%s%s", folder, stem, suffix);
    return arena_strdup(arena, file_read_value(path, text, sizeof text) ? text : "");
}

/* Of a channel's two values, the average comes first in the folder, and leaves out the other. */
static int add_channels(struct channel_search *search, const char *folder,
                        struct hwmon_channel channel)
{
    struct arena *arena = search->arena;
    const char **names, *stem = "";
    size_t count = 0;
    file_list(arena, folder, &names, &count);
    for (size_t i = 0; i < count; i++) {
        const char *suffix = strchrnul(names[i], '_');
        size_t length = (size_t)(suffix - names[i]);
        if (!text_starts_with(names[i], search->kind) ||
            (strcmp(suffix, "_input") != 0 && strcmp(suffix, "_average") != 0) ||
            (strlen(stem) == length && text_starts_with(names[i], stem)))
            continue;
        stem = arena_strndup(arena, names[i], length);
        channel.label = stem ? text_in(arena, folder, stem, "_label") : NULL;
        if (channel.label && !*channel.label)
            channel.label = text_in(arena, folder, stem, "_oem_info");
        channel.path = arena_printf(arena, "%s/%s", folder, names[i]);
        if (!channel.label || !channel.path)
            return error_no_memory();
        TRY(ARENA_PUSH(arena, search->channels, search->count, channel));
    }
    return 0;
}

static int add_chip(struct channel_search *search, const char *folder)
{
    struct arena *arena = search->arena;
    const char *device = arena_printf(arena, "%s/device", folder);
    const char *driver = text_in(arena, folder, "name", "");
    if (!device || !driver)
        return error_no_memory();
    if (search->drivers && !text_has_item(search->drivers, " ", driver))
        return 0;
    char target[PATH_MAX] = "";
    bool is_link = readlink(device, target, sizeof target - 1) > 0;
    struct hwmon_channel channel = {driver,
                                    .device = arena_strdup(arena, is_link ? basename(target) : "")};
    if (!channel.device)
        return error_no_memory();
    size_t before = search->count;
    TRY(add_channels(search, folder, channel));
    /* Some drivers, such as that of ACPI's power meters, keep their files with the device. */
    return search->count == before ? add_channels(search, device, channel) : 0;
}

static int by_device(const void *left, const void *right)
{
    const struct hwmon_channel *a = left, *b = right;
    int order = strlen(a->device) == strlen(b->device) ? strcmp(a->device, b->device)
                                                       : strverscmp(a->device, b->device);
    return order ? order : strverscmp(a->path, b->path);
}

int hwmon_list(struct arena *arena, const char *folder, const char *drivers, const char *kind,
               struct hwmon_channel **channels, size_t *count)
{
    struct channel_search search = {arena, drivers, .kind = kind};
    const char **chips;
    size_t chip_count = 0;
    if (file_list(arena, folder, &chips, &chip_count) == -ENOMEM)
        return -ENOMEM;
    for (size_t i = 0; i < chip_count; i++) {
        const char *chip = arena_printf(arena, "%s/%s", folder, chips[i]);
        TRY(chip ? add_chip(&search, chip) : error_no_memory());
    }
    if (search.count)
        qsort(search.channels, search.count, sizeof *search.channels, by_device);
    *channels = search.channels;
    *count = search.count;
    return 0;
}

static bool starts_device(const struct hwmon_channel *channels, size_t index)
{
    return !index || strcmp(channels[index].device, channels[index - 1].device) != 0;
}

/*
 * These drivers have a device for each package or die, in the order of the sockets, and its first
 * channel is that of the whole. AMD's Tctl may have an offset for the fans, and then Tdie follows.
 */
int hwmon_thermometers(struct arena *arena, const struct cw_machine *machine,
                       struct thermometer **thermometers, size_t *count)
{
    struct hwmon_channel *channels;
    size_t channel_count, devices = 0, sockets = machine_domain_count(machine, 'S');
    *thermometers = NULL;
    *count = 0;
    TRY(hwmon_list(arena, HWMON_FOLDER, "coretemp k10temp apm_xgene", "temp", &channels,
                   &channel_count));
    for (size_t i = 0; i < channel_count; i++)
        devices += starts_device(channels, i);
    for (size_t i = 0, seen = 0; devices && sockets && devices % sockets == 0 && i < channel_count;
         i++) {
        const char *label = channels[i].label;
        uint64_t core;
        seen += starts_device(channels, i);
        struct thermometer found = {channels[i].path, (unsigned)((seen - 1) * sockets / devices),
                                    -1};
        if (text_starts_with(label, "Core ") && text_to_u64(label + strlen("Core "), &core))
            found.core_id = (int)core;
        if (found.core_id >= 0 || starts_device(channels, i))
            TRY(ARENA_PUSH(arena, *thermometers, *count, found));
        else if (*count && strcmp(label, "Tdie") == 0)
            (*thermometers)[*count - 1] = found;
    }
    return 0;
}
