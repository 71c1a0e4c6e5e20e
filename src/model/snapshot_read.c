#include "base/bounds.h"
#include "base/json_scan.h"
#include "base/text.h"
#include "model/fields.h"
#include "model/snapshot.h"

#include <jansson.h>
#include <string.h>

/* Where a value stands in the document. It is spelt out only for a message. */
struct place {
    const struct place *parent;
    const char *name; /* NULL for an array's item */
    size_t index;
};

static const char *spell(struct job *job, const struct place *place)
{
    if (!place || !place->parent)
        return place ? place->name : "the snapshot";
    const char *parent = spell(job, place->parent);
    return place->name ? job_format(job, "%s.%s", parent, place->name)
                       : job_format(job, "%s[%zu]", parent, place->index);
}

static void expect(struct job *job, const struct place *place, bool holds, const char *expected)
{
    if (!holds)
        job_fail(job, "%s must be %s", spell(job, place), expected);
}

/* Some tools write large integers as 1e+17 or 2.0. */
static int64_t read_integer(struct job *job, const struct place *place, const json_t *json)
{
    double real = json_real_value(json);
    if (json_is_real(json) && real >= 0 && real < 0x1p63 && real == (double)(int64_t)real)
        return (int64_t)real;
    expect(job, place, json_is_integer(json) && json_integer_value(json) >= 0,
           "an integer that is not negative");
    return json_integer_value(json);
}

static const char *read_text(struct job *job, const struct place *place, const json_t *json)
{
    expect(job, place, json_is_string(json), "a string");
    size_t length = json_string_length(json);
    char *text = job_keep(job, length + 1);
    text_clean(text, json_string_value(json), length);
    return text;
}

static void *read_record(struct job *job, const struct place *place, const struct record_type *type,
                         const json_t *json);

static union field_value read_list(struct job *job, const struct place *place,
                                   const struct field *field, const json_t *json)
{
    expect(job, place, json_is_array(json), "an array");
    union field_value list = {.records = {0}};
    for (struct place at = {place, NULL, 0}; at.index < json_array_size(json); at.index++) {
        const json_t *item = json_array_get(json, at.index);
        if (field->type == FIELD_NUMBERS)
            APPEND(job, list.numbers, read_integer(job, &at, item));
        else if (field->type == FIELD_TEXTS)
            APPEND(job, list.texts, read_text(job, &at, item));
        else
            APPEND(job, list.records, read_record(job, &at, field->record, item));
    }
    return list;
}

static union field_value read_value(struct job *job, const struct place *place,
                                    const struct field *field, const json_t *json)
{
    switch (field->type) {
    case FIELD_INTEGER:
        return (union field_value){.integer = read_integer(job, place, json)};
    case FIELD_BOOLEAN:
        expect(job, place, json_is_boolean(json), "true or false");
        return (union field_value){.integer = json_is_true(json)};
    case FIELD_TEXT:
        return (union field_value){.text = read_text(job, place, json)};
    case FIELD_RECORD:
        return (union field_value){.record = read_record(job, place, field->record, json)};
    default:
        return read_list(job, place, field, json);
    }
}

static void *read_record(struct job *job, const struct place *place, const struct record_type *type,
                         const json_t *json)
{
    expect(job, place, json_is_object(json), "an object");
    void *record = record_new(job, type);
    for (const struct field *field = type->fields; field->name; field++) {
        struct place member = {place, field->name, 0};
        const json_t *value = json_object_get(json, field->name);
        if (value && !json_is_null(value))
            field_set(field, record, read_value(job, &member, field, value));
        else if (field->flags & FIELD_REQUIRED)
            job_fail(job, "%s is missing", spell(job, &member));
    }
    return record;
}

/* jansson needs far more memory for a value than its text takes, so count before it parses. */
static void check_size(struct job *job, const char *text, size_t length)
{
    struct json_scan scan = {0};
    bool within_limits = json_scan_on(&scan, (struct bytes){(char *)text, length});
    if (scan.depth > MAX_JSON_DEPTH)
        job_fail(job, "JSON nested deeper than the limit of %d levels", MAX_JSON_DEPTH);
    if (!within_limits)
        job_fail(job, "more JSON values than the limit allows");
    if (scan.depth > 0)
        job_fail(job, "the snapshot is cut short: it ends at byte %zu, inside %s", length,
                 scan.in_string ? "a string" : "an object or array");
}

static noreturn void refuse_other_json(struct job *job)
{
    job_fail(job,
             "not a snapshot: \"format\" is not \"" SNAPSHOT_FORMAT "\"; make one with --snapshot");
}

static void release_json(void *json)
{
    json_decref(json);
}

static const json_t *parse(struct job *job, const char *text, size_t length)
{
    check_size(job, text, length);
    if (!memmem(text, length, SNAPSHOT_FORMAT, strlen(SNAPSHOT_FORMAT)))
        refuse_other_json(job);
    json_error_t error;
    json_t *root = json_loadb(text, length, JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL, &error);
    if (!root && !*error.text)
        job_fail_errno(job, "cannot read the JSON");
    if (!root)
        job_fail(job, "broken JSON at line %d, column %d: %s", error.line, error.column,
                 error.text);
    job_defer(job, release_json, root);
    return root;
}

static void check_header(struct job *job, const json_t *root)
{
    if (!text_is(json_string_value(json_object_get(root, "format")), SNAPSHOT_FORMAT))
        refuse_other_json(job);
    struct place place = {NULL, "version", 0};
    long long version = read_integer(job, &place, json_object_get(root, "version"));
    if (version > SNAPSHOT_VERSION)
        job_fail(job, "snapshot version %lld is newer than this release, which reads version %d",
                 version, SNAPSHOT_VERSION);
    expect(job, &place, version > 0, "at least 1");
}

struct machine *snapshot_read(struct job *job, const char *text, size_t length)
{
    const json_t *root = parse(job, text, length);
    check_header(job, root);
    struct machine *machine = read_record(job, NULL, &machine_record, root);
    machine_validate(job, machine);
    return machine;
}
