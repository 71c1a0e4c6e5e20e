#include "model/fields.h"
#include "model/snapshot.h"

#include <jansson.h>
#include <stdlib.h>

/* These return NULL when memory runs out. jansson's setters take NULL and fail in turn. */

static json_t *write_record(const struct record_type *type, const void *record, json_t *object);

static json_t *write_item(const struct field *field, union field_value list, size_t index)
{
    if (field->type == FIELD_NUMBERS)
        return json_integer(list.numbers.at[index]);
    if (field->type == FIELD_TEXTS)
        return json_string(list.texts.at[index]);
    return write_record(field->record, list.records.at[index], json_object());
}

static json_t *write_list(const struct field *field, union field_value list)
{
    json_t *array = json_array();
    for (size_t i = 0; i < list.records.count; i++) {
        if (json_array_append_new(array, write_item(field, list, i))) {
            json_decref(array);
            return NULL;
        }
    }
    return array;
}

static json_t *write_value(const struct field *field, union field_value value)
{
    if (!field_is_known(field, value))
        return json_null();
    switch (field->type) {
    case FIELD_INTEGER:
        return json_integer(value.integer);
    case FIELD_BOOLEAN:
        return json_boolean(value.integer);
    case FIELD_TEXT:
        return json_string(value.text);
    case FIELD_RECORD:
        return write_record(field->record, value.record, json_object());
    default:
        return write_list(field, value);
    }
}

static json_t *write_record(const struct record_type *type, const void *record, json_t *object)
{
    for (const struct field *field = type->fields; field->name; field++) {
        json_t *value = write_value(field, field_get(field, record));
        if (json_object_set_new_nocheck(object, field->name, value)) {
            json_decref(object);
            return NULL;
        }
    }
    return object;
}

const char *snapshot_write(struct job *job, const struct machine *machine, bool indented)
{
    json_t *header = json_pack("{sssi}", "format", SNAPSHOT_FORMAT, "version", SNAPSHOT_VERSION);
    json_t *root = write_record(&machine_record, machine, header);
    char *text = json_dumps(root, indented ? JSON_INDENT(2) : JSON_COMPACT);
    json_decref(root);
    if (!text)
        job_fail_errno(job, "cannot write the snapshot");
    job_defer(job, free, text);
    return job_format(job, "%s", text);
}
