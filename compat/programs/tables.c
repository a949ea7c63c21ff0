#include "tables.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "labels.h"
#include "support/sorted.h"
#include "support/status.h"

enum { LONGEST_FIXED = 11, QUARTILES = 3 };

static const char *number_cell(double number)
{
    if (number == floor(number) && fabs(number) < 1e19)
        return PHRASE("%.0f", number);
    const char *fixed = PHRASE("%.4f", number);
    return strlen(fixed) <= LONGEST_FIXED && strtod(fixed, NULL) != 0 ? fixed
                                                                      : PHRASE("%e", number);
}

static const char *value_cell(const struct value *value, const struct table_style *style)
{
    if (!status_has_number(value->status))
        return value->status == CW_STATUS_UNDEFINED && style->zero_if_undefined ? "0" : "-";
    return value->is_count ? PHRASE("%" PRIu64, value->count) : number_cell(value->number);
}

/* There are no statistics if a CPU was not counted. One where the value is undefined is skipped. */
static void add_statistics(struct texts *row, const struct value *cells, size_t cell_count,
                           size_t width)
{
    double *numbers = NEW(double, cell_count), sum = 0;
    size_t count = 0;
    bool complete = true;
    for (size_t i = 0; i < cell_count; i++) {
        if (status_has_number(cells[i].status))
            sum += numbers[count++] = cells[i].number;
        else
            complete &= cells[i].status == CW_STATUS_NONE || cells[i].status == CW_STATUS_UNDEFINED;
    }
    if (count && complete) {
        sort_numbers(numbers, count);
        texts_add(row, number_cell(sum));
        texts_add(row, number_cell(numbers[0]));
        texts_add(row, number_cell(numbers[count - 1]));
        texts_add(row, number_cell(sum / (double)count));
        for (size_t quartile = 1; row->count < width; quartile++)
            texts_add(row, number_cell(numbers[(count * quartile + QUARTILES) / 4 - 1]));
    }
    while (row->count < width)
        texts_add(row, "-");
}

struct table_builder {
    const struct cpu_columns *table;
    const struct table_style *style;
    struct likwid_tables tables;
};

static void add_column_titles(const struct table_builder *builder, struct texts *row)
{
    for (size_t i = 0; i < builder->table->column_count; i++) {
        const struct cpu_column *column = &builder->table->columns[i];
        texts_add(row, builder->style->by_rank
                           ? PHRASE("%s:%d:%d", column->run->host, column->run->rank, column->cpu)
                           : PHRASE("HWThread %d", column->cpu));
    }
}

static struct texts *start_row(struct block *block, const char *name, const char *counter)
{
    struct texts *row = block_add_row(block, name);
    if (counter)
        texts_add(row, counter);
    return row;
}

/* Starts RAW or METRIC, and the table of statistics that follows it. */
static void start_tables(struct table_builder *builder, enum table_kind kind)
{
    static const char *const statistics[] = {"Sum",     "Min",     "Max",    "Avg",
                                             "%ile 25", "%ile 50", "%ile 75"};
    const char *name = kind == RAW ? "Event" : "Metric", *counter = kind == RAW ? "Counter" : NULL;
    add_column_titles(builder, start_row(&builder->tables.of[kind], name, counter));
    if (builder->table->column_count < 2 && !builder->style->always_statistics)
        return;
    struct texts *row = start_row(&builder->tables.of[kind + 1], name, counter);
    size_t count = LENGTH(statistics) - (kind == METRIC && builder->style->by_rank ? 0 : QUARTILES);
    for (size_t i = 0; i < count; i++)
        texts_add(row, statistics[i]);
}

static struct texts *add_line(struct table_builder *builder, enum table_kind kind,
                              const struct value_line *line)
{
    size_t count = builder->table->column_count;
    struct block *statistics = &builder->tables.of[kind + 1];
    struct texts *row = start_row(&builder->tables.of[kind], line->name, line->counter);
    for (size_t i = 0; i < count; i++)
        texts_add(row, value_cell(&line->cells[i], builder->style));
    if (statistics->row_count) {
        size_t width = statistics->rows[0].count;
        add_statistics(start_row(statistics, PHRASE("%s STAT", line->name), line->counter),
                       line->cells, count, width);
    }
    return row;
}

static void add_times(struct table_builder *builder, bool with_calls)
{
    size_t count = builder->table->column_count;
    const struct cpu_column *columns = builder->table->columns;
    struct value *seconds = NEW(struct value, count), *calls = NEW(struct value, count);
    for (size_t i = 0; i < count; i++) {
        seconds[i] = (struct value){.status = CW_STATUS_MEASURED, .number = columns[i].seconds};
        calls[i] = (struct value){.status = CW_STATUS_MEASURED, .number = (double)columns[i].calls};
    }
    if (!builder->table->metrics.count) {
        struct texts *row =
            add_line(builder, RAW, &(struct value_line){LIKWID_RUNTIME, "TSC", seconds});
        for (size_t i = 0; i < count; i++)
            row->items[row->count - count + i] = PHRASE("%e", columns[i].seconds);
    }
    if (with_calls)
        add_line(builder, RAW, &(struct value_line){"Region calls", "CTR", calls});
}

static void add_region_info(struct table_builder *builder)
{
    struct block *info = &builder->tables.region_info;
    add_column_titles(builder, block_add_row(info, "Region Info"));
    block_add_row(info, "RDTSC Runtime [s]");
    block_add_row(info, "call count");
    for (size_t i = 0; i < builder->table->column_count; i++) {
        texts_add(&info->rows[1], PHRASE("%.6f", builder->table->columns[i].seconds));
        texts_add(&info->rows[2], PHRASE("%" PRIu64, builder->table->columns[i].calls));
    }
}

struct likwid_tables tables_of_topic(const struct topic *topic, const struct table_style *style)
{
    struct cpu_columns table = columns_of_topic(&lasting, topic);
    struct table_builder builder = {&table, style,
                                    .tables.of = {{.title = "Raw"},
                                                  {.title = "Raw STAT"},
                                                  {.title = "Metric"},
                                                  {.title = "Metric STAT"}}};
    if (topic->region && !style->by_rank)
        add_region_info(&builder);
    start_tables(&builder, RAW);
    add_times(&builder, topic->region && style->by_rank);
    for (size_t i = 0; i < table.events.count; i++)
        add_line(&builder, RAW, &table.events.items[i]);
    if (table.metrics.count)
        start_tables(&builder, METRIC);
    for (size_t i = 0; i < table.metrics.count; i++)
        add_line(&builder, METRIC, &table.metrics.items[i]);
    return builder.tables;
}
