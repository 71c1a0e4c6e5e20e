/* threads N: reports for the main thread, and then for each of N further threads. */
#include "report.h"

#include <pthread.h>
#include <stdlib.h>

static void *report(void *token)
{
    report_affinity();
    return token;
}

int main(int count, char **arguments)
{
    report_affinity();
    for (long left = count > 1 ? strtol(arguments[1], NULL, 10) : 0; left > 0; left--) {
        pthread_t thread;
        void *result = NULL;
        if (pthread_create(&thread, NULL, report, arguments) || pthread_join(thread, &result) ||
            result != arguments)
            return 1;
    }
    return 0;
}
