/* Text from outside: making it safe, and taking it apart. */
#pragma once

#include "base/job.h"

/* Writes `text` as valid UTF-8 without control characters: line breaks and tabs become blanks, and
 * whatever else is unfit becomes '?'. The result is never longer. Returns its length. */
size_t text_clean(char *result, const char *text, size_t length);

/* A cleaned and trimmed copy that outlives the job. NULL and blank text give NULL. */
const char *text_keep(struct job *job, const char *text);

/* Both take NULL as text that matches nothing. */
bool text_is(const char *text, const char *expected);
bool text_starts(const char *text, const char *prefix);

/* The number at the start of `text`; unknown if there is none, or it is negative or too large. */
int64_t text_number(const char *text, int base);
/* A number such as "2.60" times `unit`, a power of ten; unknown unless that is above 0. */
int64_t text_decimal(const char *text, int64_t unit);
/* `value` times `factor`; unknown if `value` is, or on overflow. */
int64_t scaled(int64_t value, int64_t factor);
/* Many sources write 0 for what they do not know. */
int64_t positive(int64_t value);

/* What follows `key` and blanks at the start of a line, with one colon skipped; or NULL. */
const char *text_after_key(const char *text, const char *key);
/* The same, kept, up to the end of the line. */
const char *text_value(struct job *job, const char *text, const char *key);
