#include "sources/gpu_list.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "support/text.h"

/* Before CUDA 11.4 a slice was MIG-GPU-UUID/INSTANCE/PART, which later releases still accept. */
static bool is_old_name(const struct gpu_list *list, const struct gpu *slice, const char *word)
{
    const char *slash = strchr(word, '/');
    if (!slice->is_slice || !slash || !text_starts_with(word, "MIG-GPU-") ||
        strtoul(slash + 1, NULL, 10) != slice->slice)
        return false;
    word += strlen("MIG-");
    for (const struct gpu *gpu = list->items; gpu < list->items + list->count; gpu++)
        if (gpu->device == slice->device && !gpu->is_slice)
            return strncasecmp(gpu->uuid, word, (size_t)(slash - word)) == 0;
    return false;
}

static const struct gpu *find_named(const struct gpu_list *list, const char *word, bool *by_index)
{
    const struct gpu *found = NULL;
    uint64_t index;
    bool is_index = text_to_u64(word, &index);
    *by_index |= is_index;
    for (const struct gpu *gpu = list->items; gpu < list->items + list->count; gpu++) {
        if (is_index ? !gpu->is_slice && !index-- : is_old_name(list, gpu, word))
            return gpu;
        if (is_index || strlen(word) <= strlen("GPU-") ||
            strncasecmp(gpu->uuid, word, strlen(word)) != 0)
            continue;
        if (found && found->device != gpu->device)
            return NULL;
        found = found ? found : gpu;
    }
    return found;
}

int gpu_list_narrow(struct arena *arena, struct gpu_list *list, const char *value)
{
    if (!value)
        return 0;
    struct gpu_list kept = {0};
    bool by_index = false;
    char *rest = arena_strdup(arena, value);
    bool *is_kept = ARENA_NEW(arena, bool, list->count);
    if (!rest || !is_kept)
        return error_no_memory();
    for (const struct gpu *named;
         rest && (named = find_named(list, text_trim(strsep(&rest, ",")), &by_index));)
        for (const struct gpu *gpu = list->items; gpu < list->items + list->count; gpu++) {
            bool is_part = gpu->is_slice && !named->is_slice && gpu->device == named->device;
            if ((gpu != named && !is_part) || is_kept[gpu - list->items])
                continue;
            is_kept[gpu - list->items] = true;
            TRY(ARENA_PUSH(arena, kept.items, kept.count, *gpu));
        }
    *list = kept;
    return by_index;
}
