/* Without its libxml2 plug-in, hwloc reads only XML laid out as it writes it. Editors and XML tools
 * add comments, change quotes and break lines, so each tag is written again in hwloc's own way. */
#include "base/bounds.h"
#include "base/text.h"
#include "discover/from_hwloc.h"

#include <string.h>

#define BLANKS " \t\n"

struct rewrite {
    struct job *job;
    const char *start;
    const char *next;
    char *end;
    int depth;
};

static noreturn void refuse(const struct rewrite *xml, const char *complaint)
{
    size_t line = 1;
    for (const char *at = xml->start; at < xml->next; at++)
        line += *at == '\n';
    job_fail(xml->job, "the XML %s at line %zu", complaint, line);
}

static void put(struct rewrite *xml, const char *text)
{
    xml->end = stpcpy(xml->end, text);
}

static void copy_until(struct rewrite *xml, const char *stops)
{
    size_t length = strcspn(xml->next, stops);
    xml->end = mempcpy(xml->end, xml->next, length);
    xml->next += length;
}

static bool accept(struct rewrite *xml, const char *text)
{
    xml->next += strspn(xml->next, BLANKS);
    if (!text_starts(xml->next, text))
        return false;
    xml->next += strlen(text);
    return true;
}

static void skip_past(struct rewrite *xml, const char *text)
{
    const char *found = strstr(xml->next, text);
    if (!found)
        refuse(xml, "is cut short");
    xml->next = found + strlen(text);
}

static void copy_value(struct rewrite *xml, char quote)
{
    for (; *xml->next != quote; xml->next++) {
        if (!*xml->next)
            refuse(xml, "is cut short");
        if (text_starts(xml->next, "&apos;")) {
            put(xml, "'");
            xml->next += strlen("&apos");
        } else if (*xml->next == '>' || *xml->next == '"') {
            put(xml, *xml->next == '>' ? "&gt;" : "&quot;");
        } else {
            *xml->end++ = *xml->next;
        }
    }
    xml->next++;
}

static void copy_attribute(struct rewrite *xml)
{
    put(xml, " ");
    const char *name = xml->end;
    copy_until(xml, BLANKS "=<>/");
    if (!accept(xml, "=") || !(accept(xml, "\"") || accept(xml, "'")))
        refuse(xml, *xml->next ? "has a broken attribute" : "is cut short");
    put(xml, "=\"");
    char *value = xml->end;
    copy_value(xml, xml->next[-1]);
    put(xml, "\"");
    /* hwloc 2 refuses version 3 by its number alone. */
    if (xml->depth == 0 && text_starts(name, "version=\"3."))
        value[0] = '2';
    else if (xml->depth == 0 && text_starts(name, "version=") && text_number(value, 10) > 3)
        refuse(xml, "is of a version newer than 3");
}

static void copy_start_tag(struct rewrite *xml)
{
    if (xml->depth == 0 && !text_starts(xml->next, "topology") && !text_starts(xml->next, "root"))
        job_fail(xml->job, "XML, but not hwloc's: its first element is not <topology>");
    put(xml, "<");
    copy_until(xml, BLANKS "/>");
    while (!accept(xml, ">")) {
        if (accept(xml, "/>")) {
            put(xml, "/>");
            return;
        }
        copy_attribute(xml);
    }
    put(xml, ">");
    if (++xml->depth > MAX_XML_DEPTH)
        refuse(xml, "is nested too deeply");
}

static void copy_end_tag(struct rewrite *xml)
{
    put(xml, "</");
    copy_until(xml, BLANKS ">");
    skip_past(xml, ">");
    put(xml, ">");
    xml->depth--;
}

static void copy_markup(struct rewrite *xml)
{
    if (accept(xml, "<!--"))
        skip_past(xml, "-->");
    else if (accept(xml, "<?") || accept(xml, "<!"))
        skip_past(xml, ">");
    else if (accept(xml, "</"))
        copy_end_tag(xml);
    else if (accept(xml, "<"))
        copy_start_tag(xml);
    else
        refuse(xml, *xml->next ? "has text outside its elements" : "is cut short");
}

struct bytes xml_for_hwloc(struct job *job, struct bytes source)
{
    size_t growth = 0;
    for (const char *at = source.at; (at = strpbrk(at, "\">")); at++)
        growth += strlen("&quot;");
    char *result = job_scratch(job, source.length + growth + source.length / 4 + 8);
    struct rewrite xml = {job, source.at, source.at, result, 0};
    while (xml.end == result || xml.depth > 0) {
        if (xml.depth > 0)
            copy_until(&xml, "<");
        copy_markup(&xml);
    }
    return (struct bytes){result, (size_t)(xml.end - result)};
}
