#include "drawing.h"

#include <string.h>

#include "blocks.h"

struct drawn_box {
    const char *label;
    size_t cores; /* that it spans */
};

struct box_row {
    struct drawn_box *boxes;
    size_t count;
};

const char *cache_size_phrase(const struct cache *cache)
{
    double kilobytes = (double)cache->bytes / 1024;
    return kilobytes < 1024 ? PHRASE("%g kB", kilobytes) : PHRASE("%g MB", kilobytes / 1024);
}

/* The socket's caches of one level; at level 0, its cores. */
static struct box_row row_of_level(const struct cw_machine *machine, const struct cpu_list *socket,
                                   unsigned level)
{
    struct box_row row = {0};
    const struct cache *previous = NULL;
    for (size_t first = 0, end; first < socket->count; first = end) {
        unsigned core = machine_cpu(machine, socket->cpus[first])->core;
        for (end = first; end < socket->count; end++)
            if (machine_cpu(machine, socket->cpus[end])->core != core)
                break;
        const struct cache *cache = machine_data_cache(machine, level, socket->cpus[first]);
        if (!cache || cache != previous)
            APPEND(row.boxes, row.count)->label =
                !level  ? joined_cpus(&(struct cpu_list){socket->cpus + first, end - first}, " ")
                : cache ? cache_size_phrase(cache)
                        : "";
        row.boxes[row.count - 1].cores++;
        previous = cache;
    }
    return row;
}

/* `pitch` is the room of one core. */
static void draw_line(FILE *stream, const struct box_row *row, size_t pitch, bool is_edge)
{
    putc('|', stream);
    for (const struct drawn_box *box = row->boxes; box < row->boxes + row->count; box++) {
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
    struct box_row *rows = NEW(struct box_row, levels + 1);
    size_t pitch = 0;
    for (unsigned level = 0; level <= levels; level++) {
        rows[level] = row_of_level(machine, &socket->online, level);
        for (size_t i = 0; i < rows[level].count; i++) {
            size_t needed = strlen(rows[level].boxes[i].label) + strlen(" |  |");
            pitch = needed > pitch ? needed : pitch;
        }
    }
    fprintf(stream, "Socket %u:\n", socket->number);
    draw_frame(stream, rows[0].count * pitch);
    for (unsigned level = 0; level <= levels; level++)
        for (int line = 0; line < 3; line++)
            draw_line(stream, &rows[level], pitch, line != 1);
    draw_frame(stream, rows[0].count * pitch);
}

void draw_sockets(FILE *stream, const struct cw_machine *machine)
{
    struct domain_span sockets = machine_domains(machine, 'S');
    for (size_t i = 0; i < sockets.count; i++)
        draw_socket(stream, machine, &sockets.first[i]);
}
