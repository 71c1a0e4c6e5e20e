#include "base/json_scan.h"

#include "base/bounds.h"

/* jansson needs far more memory for a container or a member than for a number. */
static const struct {
    bool matters;
    signed char depth, weight;
} marks[256] = {
    ['{'] = {true, 1, 8}, ['['] = {true, 1, 8}, ['}'] = {true, -1, 0}, [']'] = {true, -1, 0},
    [':'] = {true, 0, 3}, [','] = {true, 0, 1}, ['"'] = {true, 0, 0},  ['\\'] = {true, 0, 0}};

static bool is_within_limits(struct json_scan scan)
{
    return scan.depth <= MAX_JSON_DEPTH && scan.weight <= MAX_JSON_VALUES;
}

bool json_scan_on(struct json_scan *scan, struct bytes piece)
{
    struct json_scan now = *scan;
    const unsigned char *next = (const unsigned char *)piece.at;
    const unsigned char *end = next + piece.length;
    while (next < end && is_within_limits(now)) {
        while (!now.after_backslash && !marks[*next].matters && next + 1 < end)
            next++;
        unsigned char byte = *next++;
        if (now.in_string) {
            now.in_string = byte != '"' || now.after_backslash;
            now.after_backslash = byte == '\\' && !now.after_backslash;
        } else {
            now.in_string = byte == '"';
            now.depth += marks[byte].depth;
            now.weight += marks[byte].weight;
        }
    }
    *scan = now;
    return is_within_limits(now);
}
