#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { PAGE_BYTES = 4096 };

static void release_bytes(void *bytes)
{
    free(((struct bytes *)bytes)->at);
}

static ssize_t fill(int fd, char *buffer, size_t capacity)
{
    size_t length = 0;
    while (length < capacity) {
        ssize_t count = TEMP_FAILURE_RETRY(read(fd, buffer + length, capacity - length));
        if (count < 0)
            return -1;
        if (count == 0)
            break;
        length += (size_t)count;
    }
    return (ssize_t)length;
}

static struct bytes read_rest(struct job *job, int fd, const char *first_page, size_t limit_bytes)
{
    struct bytes *all = job_scratch(job, sizeof *all);
    job_defer(job, release_bytes, all);
    size_t capacity = PAGE_BYTES;
    do {
        capacity = capacity * 4 <= limit_bytes ? capacity * 4 : limit_bytes + 1;
        char *grown = realloc(all->at, capacity + 1);
        if (!grown)
            return (struct bytes){0};
        if (!all->at)
            memcpy(grown, first_page, all->length = PAGE_BYTES);
        all->at = grown;
        ssize_t count = fill(fd, grown + all->length, capacity - all->length);
        if (count < 0)
            return (struct bytes){0};
        all->length += (size_t)count;
    } while (all->length == capacity && capacity <= limit_bytes);
    all->at[all->length] = '\0';
    return *all;
}

struct bytes file_read(struct job *job, int fd, size_t limit_bytes)
{
    return file_read_starting(job, fd, limit_bytes, NULL);
}

struct bytes file_read_starting(struct job *job, int fd, size_t limit_bytes, const char *starts)
{
    char page[PAGE_BYTES];
    ssize_t length = fill(fd, page, sizeof page);
    if (length < 0)
        return (struct bytes){0};
    if (length == PAGE_BYTES && limit_bytes >= PAGE_BYTES &&
        (!starts || (*page && strchr(starts, *page))))
        return read_rest(job, fd, page, limit_bytes);
    return (struct bytes){memcpy(job_scratch(job, (size_t)length + 1), page, (size_t)length),
                          (size_t)length};
}

static struct bytes from_utf16(struct job *job, struct bytes raw)
{
    size_t room = raw.length / 2 * 3;
    struct bytes text = {job_scratch(job, room + 1), 0};
    char *end = text.at;
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1)
        job_fail_errno(job, "cannot convert from UTF-16");
    iconv(converter, &raw.at, &raw.length, &end, &room);
    iconv_close(converter);
    if (raw.length)
        job_fail(job, "broken UTF-16 text");
    text.length = (size_t)(end - text.at);
    return text;
}

static void drop_carriage_returns(struct bytes *text)
{
    char *end = memchr(text->at, '\r', text->length);
    if (!end)
        return;
    for (const char *next = end; next < text->at + text->length; next++)
        if (*next != '\r')
            *end++ = *next;
        else if (next[1] != '\n')
            *end++ = '\n';
    *end = '\0';
    text->length = (size_t)(end - text->at);
}

struct bytes file_decode(struct job *job, struct bytes raw)
{
    if (strncmp(raw.at, "\xFF\xFE", 2) == 0 || strncmp(raw.at, "\xFE\xFF", 2) == 0)
        raw = from_utf16(job, raw);
    while (strncmp(raw.at, "\xEF\xBB\xBF", 3) == 0)
        raw = (struct bytes){raw.at + 3, raw.length - 3};
    drop_carriage_returns(&raw);
    return raw;
}

int file_open(struct job *job, const char *path)
{
    enum { WRITER_WAIT_MS = 500 };
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC | O_NOCTTY);
    if (fd < 0)
        return -1;
    job_defer_close(job, fd);
    poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, WRITER_WAIT_MS);
    fcntl(fd, F_SETFL, O_RDONLY);
    return fd;
}
