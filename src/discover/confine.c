#include "discover/confine.h"

#include "base/text.h"
#include "base/timer.h"
#include "base/worker.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_DEPTH = 64, STALL_CHECK_US = 100000, STALLED_BELOW_NS = 1000000 };

struct inspection {
    struct root root;
    bool links_may_escape;
};

static void inspect_folder(struct job *job, const struct inspection *inspection, const char *folder,
                           int depth);

static void inspect_link(struct job *job, struct root root, const char *path)
{
    bool escapes;
    root_resolve(job, root, path, &escapes);
    if (escapes && faccessat(root.fd, path, F_OK, 0) == 0)
        job_fail(job, "the link %s leads out of the recording", path + 2);
}

static void inspect_entry(struct job *job, const struct inspection *inspection, const char *path,
                          int type, int depth)
{
    struct stat status;
    if (type == DT_UNKNOWN && fstatat(inspection->root.fd, path, &status, AT_SYMLINK_NOFOLLOW) == 0)
        type = IFTODT(status.st_mode);
    if (type == DT_DIR)
        inspect_folder(job, inspection, path, depth + 1);
    else if (type == DT_LNK && inspection->links_may_escape)
        inspect_link(job, inspection->root, path);
    else if (type == DT_FIFO || type == DT_CHR || type == DT_BLK)
        job_fail(job, "%s is a pipe or device", path + 2);
}

/* A failure ends the worker, so it need not close the folders. */
static void inspect_folder(struct job *job, const struct inspection *inspection, const char *folder,
                           int depth)
{
    if (depth > MAX_DEPTH)
        job_fail(job, "folders are nested deeper than %d levels", MAX_DEPTH);
    int fd = openat(inspection->root.fd, folder, O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
    DIR *stream = fd < 0 ? NULL : fdopendir(fd);
    if (!stream && errno != ENOENT)
        job_fail_errno(job, "%s", folder);
    if (!stream)
        return;
    for (const struct dirent *entry; (entry = readdir(stream));)
        if (entry->d_type != DT_REG && !text_is(entry->d_name, ".") &&
            !text_is(entry->d_name, ".."))
            inspect_entry(job, inspection, job_path(job, "%s/%s", folder, entry->d_name),
                          entry->d_type, depth);
    closedir(stream);
}

static void inspect_tree(struct job *job, void *inspection)
{
    inspect_folder(job, inspection, ".", 0);
}

/* Looking at every entry takes as long as reading the machine, so do it only once hwloc stalls. */
static void *watch_for_stall(void *inspection)
{
    int64_t before_ns;
    do {
        before_ns = clock_ns(CLOCK_PROCESS_CPUTIME_ID);
        usleep(STALL_CHECK_US);
    } while (clock_ns(CLOCK_PROCESS_CPUTIME_ID) - before_ns > STALLED_BELOW_NS);
    struct likwid_error error;
    if (job_run(NULL, inspect_tree, inspection, &error) == LIKWID_ERROR_INPUT)
        worker_give_up(&error);
    return NULL;
}

static bool change_root(void)
{
    return chroot(".") == 0 || (unshare(CLONE_NEWUSER) == 0 && chroot(".") == 0);
}

static bool is_system_root(void)
{
    struct stat here;
    struct stat top;
    return stat(".", &here) == 0 && stat("/", &top) == 0 && here.st_dev == top.st_dev &&
           here.st_ino == top.st_ino;
}

void confine_to_tree(struct job *job, struct root root)
{
    if (fchdir(root.fd))
        job_fail_errno(job, "cannot enter the folder");
    if (is_system_root())
        return;
    struct inspection *inspection = job_scratch(job, sizeof *inspection);
    *inspection = (struct inspection){root, .links_may_escape = !change_root()};
    pthread_t watcher;
    if (inspection->links_may_escape || pthread_create(&watcher, NULL, watch_for_stall, inspection))
        inspect_tree(job, inspection);
}

void confine_memory(void)
{
    enum { ALLOWANCE_BYTES = 768 << 20 };
    char sizes[128] = "";
    int fd = open("/proc/self/statm", O_RDONLY);
    if (fd < 0)
        return;
    int64_t pages = read(fd, sizes, sizeof sizes - 1) > 0 ? text_number(sizes, 10) : LIKWID_UNKNOWN;
    close(fd);
    rlim_t bytes = (rlim_t)pages * (rlim_t)getpagesize() + ALLOWANCE_BYTES;
    if (pages != LIKWID_UNKNOWN) /* this fails, as it should, where the limit is lower already */
        setrlimit(RLIMIT_AS, &(struct rlimit){bytes, bytes});
}
