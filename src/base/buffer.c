#include "base/buffer.h"

#include "base/bounds.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    LEAST_BYTES = 64,
    HUGE_FROM_BYTES = 16 << 20,
    MOST_NEEDED_BYTES = MAX_INPUT_BYTES + (1 << 20),
};

/* Page faults would take most of the time that it takes to refuse an endless input. */
static char *allocate(size_t bytes)
{
    char *memory = malloc(bytes);
    size_t page_bytes = (size_t)getpagesize();
    if (memory && bytes >= HUGE_FROM_BYTES)
        madvise(memory + -(uintptr_t)memory % page_bytes, bytes - 2 * page_bytes, MADV_HUGEPAGE);
    return memory;
}

static void reserve(struct job *job, struct buffer *buffer, size_t length)
{
    if (buffer->at && length <= buffer->capacity)
        return;
    size_t capacity = buffer->capacity ? buffer->capacity * 4 : LEAST_BYTES;
    capacity = capacity > MAX_INPUT_BYTES / 2 ? MOST_NEEDED_BYTES : capacity;
    capacity = capacity < length ? length : capacity;
    char *grown = allocate(capacity + 1);
    if (!grown)
        job_fail_errno(job, "cannot allocate memory");
    if (buffer->at)
        memcpy(grown, buffer->at, buffer->length);
    free(buffer->at);
    *buffer = (struct buffer){grown, buffer->length, capacity};
}

void buffer_add(struct job *job, struct buffer *buffer, const char *bytes, size_t length)
{
    reserve(job, buffer, buffer->length + length);
    *(char *)mempcpy(buffer->at + buffer->length, bytes, length) = '\0';
    buffer->length += length;
}

bool buffer_fill(struct job *job, struct buffer *buffer, int fd, size_t length)
{
    enum { LEAST_READ_BYTES = 4096 };
    ssize_t count = 1;
    while (count > 0 && buffer->length < length) {
        if (buffer->length == buffer->capacity)
            reserve(job, buffer, buffer->length + LEAST_READ_BYTES);
        size_t end = buffer->capacity < length ? buffer->capacity : length;
        count = TEMP_FAILURE_RETRY(read(fd, buffer->at + buffer->length, end - buffer->length));
        buffer->length += count > 0 ? (size_t)count : 0;
        buffer->at[buffer->length] = '\0';
    }
    return count >= 0;
}

void buffer_release(void *buffer)
{
    free(((struct buffer *)buffer)->at);
    *(struct buffer *)buffer = (struct buffer){0};
}
