#include "import/events/device_calls.h"

#include "base/text.h"

typedef struct {
    const char *prefix;
    uint8_t traits;
} call;

enum {
    WAITS = OG_WAITS_FOR_DEVICE,
    MAY_WAIT = WAITS | OG_MAY_RETURN_EARLY
};

/* The first that a name starts with decides. */
static const call of_cuda_and_hip[] = {
    {"LaunchHostFunc", 0},
    {"Launch", OG_LAUNCHES_KERNEL},
    {"ModuleLaunch", OG_LAUNCHES_KERNEL},
    {"ExtLaunch", OG_LAUNCHES_KERNEL},
    {"ExtModuleLaunch", OG_LAUNCHES_KERNEL},
    {"Memcpy", OG_LAUNCHES_COPY | WAITS},
    {"DeviceSynchronize", WAITS | OG_WAITS_FOR_ALL},
    {"CtxSynchronize", WAITS | OG_WAITS_FOR_ALL},
    {"ThreadSynchronize", WAITS | OG_WAITS_FOR_ALL},
    {"StreamSynchronize", WAITS},
    {"EventSynchronize", WAITS},
    {"Synchronize", WAITS}, /* Score-P's region for a wait inside another call */
};

static const call of_others[] = {
    {"clEnqueueNDRangeKernel", OG_LAUNCHES_KERNEL},
    {"clEnqueueTask", OG_LAUNCHES_KERNEL},
    {"clEnqueueReadBuffer", OG_LAUNCHES_COPY | MAY_WAIT},
    {"clEnqueueWriteBuffer", OG_LAUNCHES_COPY | MAY_WAIT},
    {"clEnqueueCopyBuffer", OG_LAUNCHES_COPY | MAY_WAIT},
    {"clFinish", WAITS},
    {"clWaitForEvents", WAITS},
    {"WAIT FOR COMMAND QUEUE", WAITS}, /* likewise */
    {"!$omp target data", 0},
    {"!$omp target ", OG_OFFLOADS | WAITS},
    {"!$omp targetmap ", OG_OFFLOADS | WAITS},
    {"!$omp targetupdate ", OG_OFFLOADS | WAITS},
};

static uint8_t look_up(const char *name, const call *calls, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (og_starts_with(name, calls[i].prefix))
            return calls[i].traits;
    return 0;
}

uint8_t og_traits_of_device_call(const char *name)
{
    static const char *const libraries[] = {"cuda", "cu", "hip"};
    for (size_t i = 0; i < OG_COUNT(libraries); i++) {
        if (!og_starts_with(name, libraries[i]))
            continue;
        const uint8_t traits =
            look_up(name + strlen(libraries[i]), of_cuda_and_hip, OG_COUNT(of_cuda_and_hip));
        return traits && strstr(name, "Async") ? traits | OG_MAY_RETURN_EARLY : traits;
    }
    return look_up(name, of_others, OG_COUNT(of_others));
}
