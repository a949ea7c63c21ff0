#include "team.h"

#include "support/clock.h"
#include "support/macros.h"

/* A worker stays a member until it joins another team, since tasks run in the last barrier. */
static PER_THREAD struct {
    struct team led;
    struct code_site *site;
    const struct open_labels *labels; /* NULL for the leader, which has them open already */
    unsigned nested_teams;
    bool is_working, has_worked;
} member;

struct team *team_begin(struct code_site *site)
{
    static struct team nested = {.is_nested = true};
    if (member.is_working || member.nested_teams) {
        member.nested_teams++;
        return &nested;
    }
    member.led = (struct team){site, corewise_open_labels(), .start_tick = clock_ticks()};
    return &member.led;
}

void team_end(struct team *team)
{
    if (team->is_nested) {
        member.nested_teams--;
        return;
    }
    team_work(false);
    member.site = NULL;
    MARKERS->end_team(&team->site->region, team->start_tick, team->size);
}

static void join_nested(bool is_leader, unsigned size)
{
    static bool is_said;
    if (!is_leader) {
        member.site = NULL;
        member.nested_teams = 1;
    } else if (size > 1 && member.site && !LOAD(is_said)) {
        STORE(is_said, true);
        MARKERS->meet_obstacle(OBSTACLE_NESTED_TEAM, file_at(member.site->address));
    }
}

void team_join(struct team *team, bool is_leader, unsigned size)
{
    if (team->is_nested) {
        join_nested(is_leader, size);
        return;
    }
    if (is_leader)
        team->size = size;
    member.site = team->site;
    member.labels = is_leader ? NULL : team->labels;
    member.nested_teams = 0;
    member.has_worked = false;
    team_work(true);
}

static unsigned label_count(void)
{
    unsigned depth = member.labels ? member.labels->depth : 0;
    return depth < DEEPEST_LABEL ? depth : DEEPEST_LABEL;
}

bool team_work(bool is_working)
{
    static PER_THREAD struct open_labels open;
    bool was_working = member.is_working;
    if (!member.site || member.nested_teams || is_working == was_working)
        return was_working;
    member.is_working = is_working;
    if (is_working) {
        for (unsigned i = 0, count = label_count(); i < count; i++)
            if (member.labels->regions[i])
                MARKERS->start(open.regions[open.depth++] = member.labels->regions[i], true);
        MARKERS->start(&member.site->region, member.has_worked);
        member.has_worked = true;
    } else {
        MARKERS->stop(&member.site->region);
        while (open.depth)
            MARKERS->stop(open.regions[--open.depth]);
    }
    return was_working;
}

struct code_site *team_site(void)
{
    return member.nested_teams ? NULL : member.site;
}
