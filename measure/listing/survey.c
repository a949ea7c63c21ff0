#include "listing/survey.h"

#include <string.h>

#include "cli/message.h"
#include "counting/prepare.h"
#include "report/words.h"
#include "support/csv.h"
#include "support/text.h"

int survey_try(const struct event_survey *survey, const struct plan_request *request,
               const struct plan **plan)
{
    if (survey->machine->live)
        return plan_prepare(survey->catalog, request, survey->cpu_wide ? PREPARE_CPU_WIDE : 0,
                            plan);
    return plan_make(survey->catalog, request, (struct plan **)plan);
}

json_t *text_json(const char *text)
{
    return text ? json_string(allocated(text_printable(&lasting, text))) : json_null();
}

json_t *with_gap(json_t *object, struct gap gap)
{
    json_object_set_new(allocated(object), "status",
                        text_json(gap.status ? cw_status_name(gap.status) : NULL));
    json_object_set_new(object, "reason", text_json(gap.reason));
    json_object_set_new(object, "remedy", text_json(gap.remedy));
    return object;
}

const char *text_at(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

void csv_write_members(FILE *stream, const struct texts *columns, const json_t *const *objects)
{
    const char **cells = NEW(const char *, columns->count);
    for (size_t i = 0; i < columns->count; i++) {
        const json_t *value = NULL;
        for (const json_t *const *object = objects; *object && !value; object++)
            value = json_object_get(*object, columns->items[i]);
        cells[i] = json_is_integer(value) ? PHRASE("%lld", json_integer_value(value))
                                          : json_string_value(value);
    }
    csv_write_row(stream, cells, columns->count);
}

void print_cpu(FILE *stream, const json_t *root)
{
    const json_t *cpu = json_object_get(root, "cpu");
    const char *file = text_at(cpu, "file"), *checked = text_at(cpu, "checked");
    print_fact(stream, "CPU", PHRASE("%s (%s)", text_at(cpu, "name"), text_at(cpu, "identity")));
    print_fact(stream, "Events",
               file ? PHRASE("%s; checked: %s", file, checked ? checked : "not stated")
                    : "no CPU file matches, so only the kernel's own are known");
    if (json_is_true(json_object_get(cpu, "assumed")))
        print_fact(stream, "Assumed",
                   "the PMUs that this CPU usually has, with one box each. A machine saved by "
                   "'topo -o FILE.xml' describes its own.");
}

void print_entry(FILE *stream, unsigned column, const char *name, const char *text)
{
    size_t length = strlen(name);
    if (!text || !*text) {
        fprintf(stream, "%s\n", name);
        return;
    }
    if (length < column)
        fprintf(stream, "%-*s", (int)column, name);
    else
        fprintf(stream, "%s\n%*s", name, (int)column, "");
    write_folded(stream, column, text);
}

const char *reasons_mark(struct reasons *reasons, const char *text, const json_t *gap)
{
    const char *reason = text_at(gap, "reason");
    if (!reason)
        return text;
    size_t index = 0;
    while (index < reasons->count && strcmp(text_at(reasons->gaps[index], "reason"), reason) != 0)
        index++;
    if (index == reasons->count)
        *APPEND(reasons->gaps, reasons->count) = gap;
    return PHRASE("%s [%zu]", text, index + 1);
}

void reasons_print(FILE *stream, const struct reasons *reasons)
{
    fputs(reasons->count ? "\nWhy those with a mark cannot be counted:\n" : "", stream);
    for (size_t i = 0; i < reasons->count; i++) {
        const char *remedy = text_at(reasons->gaps[i], "remedy");
        write_folded(stream, (unsigned)fprintf(stream, "[%zu] ", i + 1),
                     PHRASE("%s.%s%s", text_at(reasons->gaps[i], "reason"), remedy ? " " : "",
                            remedy ? remedy : ""));
    }
}
