#include "support/json_scan.h"

#include "support/text.h"

enum { LONGEST_NUMBER = 400, DEEPEST = 2048 };

static int broken(struct json_scan *scan, const char *at, const char *cause)
{
    scan->at = at;
    scan->is_broken = true;
    return error_set(EINVAL, "%s", cause);
}

char json_scan_peek(struct json_scan *scan)
{
    for (; scan->at < scan->end; scan->at++)
        if (*scan->at != ' ' && *scan->at != '\n' && *scan->at != '\t' && *scan->at != '\r')
            return *scan->at;
    return 0;
}

/* From after the opening quote to the closing one, or to the end of the text. */
static const char *find_quote(const char *at, const char *end)
{
    while (at < end && *at != '"')
        at += *at == '\\' && at + 1 < end ? 2 : 1;
    return at;
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* The end of a number, true, false or null. */
static const char *find_delimiter(const char *at, const char *end)
{
    while (at < end && (is_digit(*at) || (*at >= 'a' && *at <= 'z') || *at == '.' || *at == '-' ||
                        *at == '+' || *at == 'E'))
        at++;
    return at;
}

static int skip_scalar(struct json_scan *scan)
{
    const char *end = find_delimiter(scan->at, scan->end);
    struct json_word word = {scan->at, (size_t)(end - scan->at)};
    bool is_number = word.length && (is_digit(*word.text) || *word.text == '-');
    if (end == scan->end && word.length < sizeof "false" + is_number * LONGEST_NUMBER)
        return broken(scan, end, "a value has no end");
    if (!is_number && !word_is(word, "null") && !word_is(word, "true") && !word_is(word, "false"))
        return broken(scan, scan->at, "a value was expected");
    scan->at = end;
    return 0;
}

int json_scan_skip(struct json_scan *scan)
{
    char first = json_scan_peek(scan);
    if (first != '{' && first != '[' && first != '"')
        return skip_scalar(scan);
    size_t depth = 0;
    for (const char *at = scan->at, *end = scan->end; at < end;) {
        char c = *at++;
        if (c == '"') {
            if ((at = find_quote(at, end)) == end)
                break;
            at++;
        } else if (c == '{' || c == '[') {
            if (++depth > DEEPEST)
                return broken(scan, at - 1, "the brackets exceed the greatest depth");
        } else if (c == '}' || c == ']') {
            depth--;
        }
        if (!depth) {
            scan->at = at;
            return 0;
        }
    }
    return broken(scan, scan->end, "a value has no end");
}

bool json_scan_null(struct json_scan *scan)
{
    bool is_null = json_scan_peek(scan) == 'n' && scan->end - scan->at >= 4 &&
                   memcmp(scan->at, "null", 4) == 0;
    scan->at += is_null ? 4 : 0;
    return is_null;
}

/* That it is no JSON at all is the better thing to say. */
static int refuse_value(struct json_scan *scan, const char *what)
{
    TRY(json_scan_skip(scan));
    return error_set(EINVAL, "%s is malformed", what);
}

int json_scan_open(struct json_scan *scan, char bracket, const char *what)
{
    if (json_scan_peek(scan) != bracket)
        return refuse_value(scan, what);
    scan->at++;
    scan->has_opened = true;
    return 0;
}

int json_scan_tree(struct json_scan *scan, json_t **json)
{
    json_scan_peek(scan);
    const char *start = scan->at;
    *json = NULL;
    TRY(json_scan_skip(scan));
    json_error_t error;
    if ((*json = json_loadb(start, (size_t)(scan->at - start), JSON_DECODE_ANY, &error)))
        return 0;
    /* jansson leaves no message when it lacks memory. */
    if (!*error.text || json_error_code(&error) == json_error_out_of_memory)
        return error_no_memory();
    return broken(scan, start + (error.position > 0 ? error.position - 1 : 0), error.text);
}

static int decode_escapes(struct json_scan *scan, struct json_word *word)
{
    json_t *json;
    TRY(json_scan_tree(scan, &json));
    *word = (struct json_word){arena_strdup(scan->scratch, json_string_value(json)),
                               json_string_length(json)};
    json_decref(json);
    return word->text ? 0 : error_no_memory();
}

int json_scan_word(struct json_scan *scan, const char *what, struct json_word *word)
{
    *word = (struct json_word){"", 0};
    if (json_scan_peek(scan) != '"')
        return refuse_value(scan, what);
    const char *start = scan->at + 1, *at = start;
    while (at < scan->end && *at != '"' && *at != '\\' && (unsigned char)*at >= ' ')
        at++;
    if (at == scan->end || *at != '"')
        return decode_escapes(scan, word);
    *word = (struct json_word){start, (size_t)(at - start)};
    scan->at = at + 1;
    return 0;
}

int json_scan_number(struct json_scan *scan, const char *what, double *number)
{
    char first = json_scan_peek(scan), text[LONGEST_NUMBER];
    const char *start = scan->at;
    if (!is_digit(first) && first != '-')
        return refuse_value(scan, what);
    TRY(skip_scalar(scan));
    size_t length = (size_t)(scan->at - start);
    if (length < sizeof text)
        *(char *)mempcpy(text, start, length) = '\0';
    return length < sizeof text && text_to_double(text, number)
               ? 0
               : error_set(EINVAL, "%s is malformed", what);
}

int json_scan_count(struct json_scan *scan, const char *what, uint64_t *count)
{
    if (json_scan_null(scan))
        return 0;
    bool is_quoted = json_scan_peek(scan) == '"', overflows = false;
    const char *start = scan->at + is_quoted, *at = start;
    uint64_t value = 0;
    for (; at < scan->end && is_digit(*at); at++)
        overflows |= __builtin_mul_overflow(value, 10, &value) ||
                     __builtin_add_overflow(value, (uint64_t)(*at - '0'), &value);
    if (at == start || at == scan->end || overflows ||
        (is_quoted ? *at != '"' : find_delimiter(at, scan->end) != at))
        return refuse_value(scan, what);
    scan->at = at + is_quoted;
    *count = value;
    return 0;
}

static int pass_separator(struct json_scan *scan, char closing)
{
    char next = json_scan_peek(scan);
    bool is_first = scan->has_opened;
    scan->has_opened = false;
    if (next == closing) {
        scan->at++;
        return 0;
    }
    if (!is_first && next != ',')
        return broken(scan, scan->at, "a comma or a closing bracket was expected");
    scan->at += !is_first;
    return 1;
}

int json_scan_item(struct json_scan *scan)
{
    return pass_separator(scan, ']');
}

int json_scan_member(struct json_scan *scan, struct json_word *key)
{
    int more = pass_separator(scan, '}');
    if (more <= 0)
        return more;
    if (json_scan_peek(scan) != '"')
        return broken(scan, scan->at, "a name was expected");
    TRY(json_scan_word(scan, "a name", key));
    if (json_scan_peek(scan) != ':')
        return broken(scan, scan->at, "a colon was expected");
    scan->at++;
    json_scan_peek(scan);
    return 1;
}
