#include "stream/labels.h"

#include <string.h>

enum { MAX_LABEL_BYTES = 4096 };

static struct bytes after(struct bytes text, size_t length)
{
    return (struct bytes){text.at + length, text.length - length};
}

static bool skip(struct bytes *text, const char *start)
{
    size_t length = strlen(start);
    bool starts = text->length >= length && memcmp(text->at, start, length) == 0;
    *text = after(*text, starts ? length : 0);
    return starts;
}

static bool is_exactly(struct bytes text, const char *expected)
{
    return skip(&text, expected) && !text.length;
}

static bool is_letter_or_digit(char byte)
{
    return (byte >= '0' && byte <= '9') || ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z');
}

/* Takes "NAME: " off the text, where NAME may also hold the given signs. Empty if there is none. */
static struct bytes take_name(struct bytes *text, const char *signs)
{
    size_t length = 0;
    while (length < text->length && length < MAX_LABEL_BYTES &&
           (is_letter_or_digit(text->at[length]) ||
            (length && text->at[length] && strchr(signs, text->at[length]))))
        length++;
    struct bytes name = {text->at, length};
    struct bytes rest = after(*text, length);
    if (!length || !skip(&rest, ":"))
        return (struct bytes){text->at, 0};
    skip(&rest, " ");
    *text = rest;
    return name;
}

static bool is_collector(struct bytes name)
{
    return is_exactly(name, "clush") || is_exactly(name, "srun") || skip(&name, "pdsh@");
}

/* "n[1-2]: exited", or srun's "error: n1: task 3: exited", whose lines carry the task's number. */
static struct labelled_line split_message(struct bytes text)
{
    skip(&text, "error: ");
    struct bytes label = take_name(&text, ".,[]_-");
    struct bytes of_task = text;
    struct bytes task = skip(&of_task, "task ") ? take_name(&of_task, "") : (struct bytes){0};
    if (label.length && task.length)
        return (struct labelled_line){LINE_OF_COLLECTOR, task, of_task};
    return (struct labelled_line){label.length ? LINE_OF_COLLECTOR : LINE_OF_NOBODY, label, text};
}

static bool is_our_warning(struct bytes text)
{
    return skip(&text, "likwid-topology: warning: ");
}

struct labelled_line split_label(struct bytes line)
{
    skip(&line, "\xEF\xBB\xBF");
    struct bytes text = line;
    while (text.length && *text.at == ' ') /* srun aligns its numbers */
        text = after(text, 1);
    struct bytes label = take_name(&text, ".@_-");
    if (is_our_warning(line) || (label.length && is_our_warning(text)))
        return (struct labelled_line){LINE_OF_NOBODY, label, text};
    if (is_collector(label))
        return split_message(text);
    return (struct labelled_line){LINE_OF_NODE, label, label.length ? text : line};
}
