#include "base/json_scan.h"

#include "base/bounds.h"

/* jansson needs far more memory for a container or a member than for a number. */
static const struct {
    signed char depth, weight;
} marks[256] = {['{'] = {1, 8},  ['['] = {1, 8}, ['}'] = {-1, 0},
                [']'] = {-1, 0}, [':'] = {0, 3}, [','] = {0, 1}};

static bool is_within_limits(struct json_scan scan)
{
    return scan.depth <= MAX_JSON_DEPTH && scan.weight <= MAX_JSON_VALUES;
}

bool json_scan_on(struct json_scan *scan, struct bytes piece)
{
    struct json_scan now = *scan;
    for (size_t i = 0; i < piece.length && is_within_limits(now); i++) {
        unsigned char byte = (unsigned char)piece.at[i];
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
