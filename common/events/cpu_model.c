#include "events/cpu_model.h"

#include "events/names.h"

struct pmu_class *cpu_model_class(const struct cpu_model *model, const char *label)
{
    for (size_t i = 0; i < model->class_count; i++)
        if (names_alike(model->classes[i].label, label))
            return &model->classes[i];
    return NULL;
}

const struct cpu_event *cpu_model_event(const struct cpu_model *model, const char *name)
{
    const struct cpu_event *by_alias = NULL;
    for (size_t i = 0; i < model->event_count; i++) {
        const struct cpu_event *event = &model->events[i];
        if (event->terms && names_alike(event->name, name))
            return event;
        if (event->terms && name_listed(event->aliases, name))
            by_alias = event;
    }
    for (size_t i = 0; !by_alias && i < model->event_count; i++)
        if (names_alike(model->events[i].name, name))
            return &model->events[i];
    return by_alias;
}

struct quantity *cpu_model_quantity(const struct cpu_model *model, const char *name)
{
    uint32_t hash = name_hash(name);
    for (size_t i = 0; i < model->quantity_count; i++)
        if (model->quantities[i].hash == hash && names_alike(model->quantities[i].name, name))
            return &model->quantities[i];
    return NULL;
}
