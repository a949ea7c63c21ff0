/* A page under construction. Its template is page.html. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "analysis/ranks.h"

struct page {
    struct arena arena;
    FILE *stream, *contents;
    char *stream_text, *contents_text;
    size_t stream_size, contents_size;
    size_t anchor_count;
    bool in_fold; /* where chapters are minor, and stay out of the table of contents */
};

void page_open(struct page *page);
void page_chapter(struct page *page, const char *title);
/* A name that no other anchor starts with. */
const char *page_anchor(struct page *page);
void page_fold_start(struct page *page, const char *title);
void page_fold_end(struct page *page);
/* Fills the template, writes it and releases the page. */
void page_close(struct page *page, const char *title, FILE *output);

/* run.c */

void page_facts(struct page *page, const struct run *run);
/* Every notice of the runs, each text once. */
void page_notices(struct page *page, struct run *const *runs, size_t count);
/* All that there is to show of one run, after its facts. */
void page_run(struct page *page, struct run *run);

/* timelines.c: a chart for each line of each group that has intervals. */

void page_timelines(struct page *page, const struct job *job);

/* several.c: each shows what the runs amount to together. */

int page_job(struct page *page, const struct cw_result *result);
void page_repeats(struct page *page, const struct cw_result *result);
void page_scaling(struct page *page, const struct cw_result *result);
