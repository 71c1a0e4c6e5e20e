#pragma once

#include "discover/root.h"

/* Makes a recorded tree the working directory of a worker process, and safe for hwloc to read.
 * hwloc follows links wherever they lead, and would wait for ever on a FIFO. */
void confine_to_tree(struct job *job, struct root root);

/* Keeps a worker that reads a hostile recording from taking the machine's memory. */
void confine_memory(void);
