/* How often `record` and the recorder sample a running thread. */
#pragma once

#include <stdbool.h>
#include <stdlib.h>
#include <sys/utsname.h>

enum {
    OG_USUAL_SAMPLE_RATE = 250,
    OG_MAX_SAMPLE_RATE = 1000 /* no kernel ticks faster */
};

/* Negative unless the text is a whole number up to OG_MAX_SAMPLE_RATE. */
static inline int og_parse_sample_rate(const char *text)
{
    int rate = *text ? 0 : -1;
    for (; *text >= '0' && *text <= '9' && rate <= OG_MAX_SAMPLE_RATE; text++)
        rate = rate * 10 + (*text - '0');
    return *text || rate > OG_MAX_SAMPLE_RATE ? -1 : rate;
}

/* From Linux 5.10 on, a timer on a CPU clock fires only as its thread returns to user space. On an
 * older kernel it may fire inside a call such as poll, which then fails with EINTR. */
static inline int og_default_sample_rate(void)
{
    struct utsname system;
    if (uname(&system) != 0)
        return 0;
    char *rest = NULL;
    const unsigned long major = strtoul(system.release, &rest, 10);
    const bool is_harmless =
        major > 5 || (major == 5 && *rest && strtoul(rest + 1, NULL, 10) >= 10);
    return is_harmless ? OG_USUAL_SAMPLE_RATE : 0;
}
