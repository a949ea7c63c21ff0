/* A result, a comparison or any other document, in the format that the user asked for. */
#pragma once

#include "analysis/export.h"
#include "document/document.h"
#include "support/output.h"

enum {
    DOCUMENT_FORMATS = FORMAT_TEXT | FORMAT_MARKDOWN | FORMAT_HTML,
    COMPARISON_FORMATS = DOCUMENT_FORMATS | FORMAT_CSV | FORMAT_JSON,
    RESULT_FORMATS =
        COMPARISON_FORMATS | FORMAT_SVG | FORMAT_FOLDED | FORMAT_PROMETHEUS | FORMAT_LINE_PROTOCOL,
};

/* The form in which report_write() gives JSON. */
extern enum json_form report_json_form;

/* Builds a document and draws it in one of the DOCUMENT_FORMATS. */
int report_draw(FILE *stream, enum output_format format, document_builder *build,
                const void *subject);

/* An output_writer for a `const struct ruled_result *`. */
int report_write(FILE *stream, enum output_format format, const void *ruled_result);
/* An output_writer for a `const struct comparison *`. */
int report_write_comparison(FILE *stream, enum output_format format, const void *subject);

/* On stderr, for a report that goes elsewhere or has no place for them. */
void report_say_warnings(const struct cw_result *result);

/* From now on a closed pipe or `ulimit -f` fails a write. Programs started later inherit that. */
void report_survive_failed_writes(void);

/* After a report failed with that error: says why, and writes the result to stderr instead. */
void report_rescue(enum output_format format, const struct ruled_result *ruled, int error);

/*
 * Writes the report. If its file cannot take it, says why, writes it to stderr instead so that it
 * is not lost, and returns false.
 */
bool report_deliver(const struct output *output, const struct ruled_result *ruled);
