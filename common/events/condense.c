/*
 * Prints the events of one CPU's folder in Linux's pmu-events as the lines of a built-in table.
 * Usage: condense FOLDER. tables/update runs it.
 */
#include "events/table_builtin.h"
#include "events/tables.h"

int main(int count, char **arguments)
{
    struct arena arena = {0};
    struct tables tables = {0};
    struct table all;
    size_t described = 0;
    int result = count == 2
                     ? tables_load(&arena, arguments[1], &(struct cpu_identity){0}, NULL, &tables)
                     : error_set(EINVAL, "name one CPU's folder");
    if (result >= 0)
        result = tables_list_events(&tables, &arena, &all, &described);
    for (size_t i = 0; result >= 0 && i < described; i++)
        builtin_table_write(stdout, &all.events[i]);
    if (result < 0)
        fprintf(stderr, "condense: %s\n", cw_last_error());
    tables_release(&tables);
    arena_release(&arena);
    return result < 0;
}
