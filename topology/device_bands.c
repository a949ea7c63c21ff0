/* Puts GPUs, other accelerators and network cards into a drawing, above their nearest cores. */
#include <string.h>

#include "layout.h"
#include "words.h"

static bool is_near(const struct device *device, const struct core *core)
{
    return idset_has(&device->local_cpus, core->threads->os_index);
}

static bool is_near_one_socket(const struct cw_machine *machine, const struct device *device)
{
    struct idset sockets = domains_of(machine, &device->local_cpus, 'S');
    return idset_count(&sockets) == 1;
}

/* A card has several names and a node may have dozens, so those of one place share a box. */
static bool share_a_box(const struct device *a, const struct device *b)
{
    return a == b || (a->kind == DEVICE_NETWORK && b->kind == DEVICE_NETWORK &&
                      strcmp(set_text(&a->local_cpus), set_text(&b->local_cpus)) == 0);
}

/* Has no labels for a device that is not drawn, or that is in the box of an earlier one. */
static struct box device_box(const struct cw_machine *machine, const struct device *device)
{
    if (device_has_domain(device)) {
        const char *kind = device->kind == DEVICE_GPU ? "GPU" : "accelerator";
        const char *brief = PHRASE("%s %s", device->name, kind);
        return (struct box){
            BOX_GPU, .labels = {PHRASE("%s, %s", brief, device->description), brief, device->name}};
    }
    if (device->kind != DEVICE_NETWORK)
        return (struct box){0};
    const char *names = device->name;
    size_t more = 0;
    for (const struct device *other = machine->devices;
         other < machine->devices + machine->device_count; other++) {
        if (other == device || !share_a_box(device, other))
            continue;
        if (other < device)
            return (struct box){0};
        names = PHRASE("%s %s", names, other->name);
        more++;
    }
    const char *brief = more ? PHRASE("%s +%zu", device->name, more) : device->name;
    return (struct box){BOX_NETWORK, .labels = {PHRASE("network %s", names), brief, "net"}};
}

static size_t end_of(const struct band *band)
{
    const struct box *last = band->box_count ? &band->boxes[band->box_count - 1] : NULL;
    return last ? last->first + last->count : 0;
}

/* A band's boxes cover all its columns, so an empty box fills each gap. */
static void fill_up_to(struct band *band, size_t column)
{
    size_t end = end_of(band);
    if (end < column)
        *APPEND(band->boxes, band->box_count) = (struct box){.first = end, .count = column - end};
}

static void put_in_first_free_band(struct strip *strip, struct box box)
{
    size_t row = 0;
    while (row < strip->band_count && end_of(&strip->bands[row]) > box.first)
        row++;
    if (row == strip->band_count)
        *APPEND(strip->bands, strip->band_count) = (struct band){0};
    struct band *band = &strip->bands[row];
    fill_up_to(band, box.first);
    *APPEND(band->boxes, band->box_count) = box;
}

void add_device_bands(const struct cw_machine *machine, struct strip *strip)
{
    for (size_t column = 0; column < strip->core_count; column++) {
        const struct core *core = &strip->cores[column];
        for (size_t i = 0; i < machine->device_count; i++) {
            const struct device *device = &machine->devices[i];
            bool begins_here = is_near(device, core) && (!column || !is_near(device, core - 1));
            if (!begins_here || !is_near_one_socket(machine, device))
                continue;
            struct box box = device_box(machine, device);
            box.first = column;
            while (column + box.count < strip->core_count && is_near(device, core + box.count))
                box.count++;
            if (box.labels[0])
                put_in_first_free_band(strip, box);
        }
    }
    for (size_t row = 0; row < strip->band_count; row++)
        fill_up_to(&strip->bands[row], strip->core_count);
}

void add_device_notes(const struct cw_machine *machine, struct drawing_plan *layout)
{
    enum { LABEL_ROOM = 40 };
    for (size_t i = 0; i < machine->device_count; i++) {
        struct box box = device_box(machine, &machine->devices[i]);
        if (box.labels[0] && !is_near_one_socket(machine, &machine->devices[i]))
            *APPEND(layout->notes, layout->note_count) =
                PHRASE("%s: near no single socket", box_label(&box, LABEL_ROOM));
    }
}
