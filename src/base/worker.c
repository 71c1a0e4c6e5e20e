#include "base/worker.h"

#include "base/timer.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* The worker outlives its deadline a little, so that the parent can tell a hang from a crash. */
enum { GRACE_MS = 200 };

static pthread_mutex_t start_lock = PTHREAD_MUTEX_INITIALIZER;

/* Set in worker processes only. */
static struct worker *shared_worker;
static int done_fd;

void worker_block_starts(void)
{
    pthread_mutex_lock(&start_lock);
}

void worker_allow_starts(void)
{
    pthread_mutex_unlock(&start_lock);
}

static noreturn void finish(void)
{
    _exit(write(done_fd, "", 1) != 1);
}

void worker_give_up(const struct likwid_error *error)
{
    shared_worker->error = *error;
    finish();
}

/* A library that calls exit must not run the parent's handlers or flush its buffers. */
static void exit_at_once(void)
{
    _exit(1);
}

static void detach_from_caller(void)
{
    int null = open("/dev/null", O_RDWR);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (null < 0 || dup2(null, fd) < 0)
            close(fd);
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    atexit(exit_at_once);
}

/* The worker sees to its own end, which therefore comes even if the parent is killed. */
static void die_after(int64_t ms)
{
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGKILL};
    struct itimerspec delay = {.it_value = {ms / 1000, ms % 1000 * 1000000}};
    timer_t timer;
    if (timer_create(CLOCK_MONOTONIC, &event, &timer) || timer_settime(timer, 0, &delay, NULL))
        alarm((unsigned)(ms / 1000 + 1));
}

static void work_and_finish(struct job *job, void *unused)
{
    (void)unused;
    shared_worker->result = shared_worker->work(job, shared_worker->argument);
    finish(); /* sooner than cleaning up */
}

static noreturn void become_worker(struct worker *worker, struct arena *arena, int fd)
{
    worker_allow_starts();
    if (worker->may_linger && fork() != 0) /* a grandchild needs no waiting for */
        _exit(0);
    shared_worker = worker;
    done_fd = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    detach_from_caller();
    die_after(worker->timeout_ms + GRACE_MS);
    job_run(arena, work_and_finish, NULL, &worker->error);
    finish();
}

/* Returns the descriptor on which the worker says that it is done, or -1. */
static int start(struct worker *worker, struct arena *arena, pid_t *child)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC))
        return -1;
    *child = fork();
    if (*child == 0)
        become_worker(worker, arena, ends[1]);
    close(ends[1]);
    if (*child < 0)
        close(ends[0]);
    return *child < 0 ? -1 : ends[0];
}

static enum worker_outcome await(int fd, int64_t timeout_ms)
{
    int64_t start_ns = now_ns();
    struct pollfd done = {.fd = fd, .events = POLLIN};
    for (;;) {
        int64_t left_ms = timeout_ms - (now_ns() - start_ns) / 1000000;
        int ready = poll(&done, 1, left_ms > 0 ? (int)left_ms : 0);
        char byte;
        if (ready > 0)
            return read(fd, &byte, 1) == 1 ? WORKER_DONE : WORKER_CRASHED;
        if (ready == 0 || errno != EINTR)
            return WORKER_TIMED_OUT;
    }
}

static void release_arena(void *arena)
{
    arena_release(arena);
}

enum worker_outcome worker_run(struct job *job, struct worker *worker)
{
    struct arena *arena = job_scratch(job, sizeof *arena);
    if (!arena_map_shared(arena, worker->capacity_bytes))
        job_fail_errno(job, "cannot map memory for a worker process");
    job_defer(job, release_arena, arena);
    struct worker *shared = arena_allocate(arena, sizeof *shared);
    *shared = *worker;

    worker_block_starts();
    pid_t child;
    int fd = start(shared, arena, &child);
    worker_allow_starts();
    if (fd < 0)
        job_fail_errno(job, "cannot start a worker process");
    enum worker_outcome outcome = await(fd, worker->timeout_ms);
    close(fd);
    (void)TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
    if (outcome != WORKER_DONE)
        return outcome;
    *worker = *shared;
    if (worker->error.status != LIKWID_OK)
        return WORKER_FAILED;
    arena_adopt(job->kept, arena);
    return WORKER_DONE;
}
