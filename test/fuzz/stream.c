#include "stream/stream.h"

#include "fuzz.h"

#include <sys/mman.h>
#include <unistd.h>

static bool count_bytes(struct job *job, void *left_bytes, struct stream_entry entry)
{
    (void)job;
    REQUIRE(!entry.noise != !entry.text.at && !strchr(entry.label, '\n'));
    REQUIRE(entry.text.length <= *(size_t *)left_bytes);
    *(size_t *)left_bytes -= entry.text.length;
    return entry.text.length % 2;
}

/* No byte may be handed on twice. Some inputs are repeated, to make them longer than the window. */
static void consume(struct job *job, struct bytes text)
{
    enum { LONG_BYTES = 150000 };
    int fd = memfd_create("stream", 0);
    job_defer_close(job, fd);
    size_t bytes = 0;
    do {
        REQUIRE(write(fd, text.at, text.length) == (ssize_t)text.length);
        bytes += text.length;
    } while (text.length % 64 == 63 && bytes < LONG_BYTES);
    lseek(fd, 0, SEEK_SET);
    stream_split(job, fd, (struct stream_reader){count_bytes, &bytes});
}
