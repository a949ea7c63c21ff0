#include "drawing.h"

#include <string.h>

#include "blocks.h"

struct box {
    const char *label;
    size_t cores; /* that it spans */
};

struct storey {
    struct box *boxes;
    size_t count;
};

const char *cache_size_phrase(const struct cache *cache)
{
    double kilobytes = (double)cache->bytes / 1024;
    return kilobytes < 1024 ? PHRASE("%g kB", kilobytes) : PHRASE("%g MB", kilobytes / 1024);
}

static const struct cache *cache_of(const struct cw_machine *machine, unsigned level, unsigned cpu)
{
    for (size_t i = 0; i < machine->cache_count; i++) {
        const struct cache *cache = &machine->caches[i];
        if (cache->level != level || cache->type == CACHE_INSTRUCTION)
            continue;
        for (size_t j = 0; j < cache->cpus.count; j++)
            if (cache->cpus.cpus[j] == cpu)
                return cache;
    }
    return NULL;
}

/* The socket's caches of one level; at level 0, its cores. */
static struct storey storey_of(const struct cw_machine *machine, const struct cpu_list *socket,
                               unsigned level)
{
    struct storey storey = {0};
    const struct cache *previous = NULL;
    for (size_t first = 0, end; first < socket->count; first = end) {
        unsigned core = machine_cpu(machine, socket->cpus[first])->core;
        for (end = first; end < socket->count; end++)
            if (machine_cpu(machine, socket->cpus[end])->core != core)
                break;
        const struct cache *cache = cache_of(machine, level, socket->cpus[first]);
        if (!cache || cache != previous)
            APPEND(storey.boxes, storey.count)->label =
                !level  ? joined_cpus(&(struct cpu_list){socket->cpus + first, end - first}, " ")
                : cache ? cache_size_phrase(cache)
                        : "";
        storey.boxes[storey.count - 1].cores++;
        previous = cache;
    }
    return storey;
}

/* `pitch` is the room of one core. */
static void draw_line(FILE *stream, const struct storey *storey, size_t pitch, bool is_edge)
{
    putc('|', stream);
    for (const struct box *box = storey->boxes; box < storey->boxes + storey->count; box++) {
        fputs(is_edge ? " +" : " |", stream);
        if (is_edge)
            write_repeated(stream, '-', box->cores * pitch - 3);
        else
            write_centred(stream, box->label, box->cores * pitch - 3);
        putc(is_edge ? '+' : '|', stream);
    }
    fputs(" |\n", stream);
}

static void draw_frame(FILE *stream, size_t width)
{
    putc('+', stream);
    write_repeated(stream, '-', width + 1);
    fputs("+\n", stream);
}

static void draw_socket(FILE *stream, const struct cw_machine *machine, const struct domain *socket)
{
    unsigned levels = machine->cache_count ? machine->caches[machine->cache_count - 1].level : 0;
    struct storey *storeys = NEW(struct storey, levels + 1);
    size_t pitch = 0;
    for (unsigned level = 0; level <= levels; level++) {
        storeys[level] = storey_of(machine, &socket->online, level);
        for (size_t i = 0; i < storeys[level].count; i++) {
            size_t needed = strlen(storeys[level].boxes[i].label) + strlen(" |  |");
            pitch = needed > pitch ? needed : pitch;
        }
    }
    fprintf(stream, "Socket %u:\n", socket->number);
    draw_frame(stream, storeys[0].count * pitch);
    for (unsigned level = 0; level <= levels; level++)
        for (int line = 0; line < 3; line++)
            draw_line(stream, &storeys[level], pitch, line != 1);
    draw_frame(stream, storeys[0].count * pitch);
}

void draw_sockets(FILE *stream, const struct cw_machine *machine)
{
    struct domain_span sockets = machine_domains(machine, 'S');
    for (size_t i = 0; i < sockets.count; i++)
        draw_socket(stream, machine, &sockets.first[i]);
}
