// Constructs that several callers share. The argument chooses a case.
#include <atomic>
#include <chrono>
#include <cstring>
#include <thread>
#include <vector>

#define APART __attribute__((noinline))

static std::atomic<int> sink;

static void nap(int ms)
{
    std::this_thread::sleep_for(std::chrono::milliseconds(ms));
}

APART void for_each(int first_ms, int other_ms)
{
#pragma omp parallel for schedule(static, 1) // HELPER
    for (int i = 0; i < 4; i++)
        nap(i ? other_ms : first_ms);
    sink++;
}

APART void even()
{
    for_each(10, 10); // EVEN
    sink++;
}

APART void descend(int depth) // NOLINT(misc-no-recursion)
{
    if (depth == 0)
        for_each(5, 5); // BOTTOM
    else if (depth % 3)
        descend(depth - 1);
    else
        descend(depth - 1 - (sink < 0));
    sink++;
}

APART void orphan(const std::vector<int> &cells)
{
#pragma omp for schedule(dynamic) // ORPHAN
    for (std::size_t i = 0; i < cells.size(); i++)
        nap(cells[i]);
    sink++;
}

APART void sweep()
{
    const std::vector<int> cells(4, 5);
#pragma omp parallel
    {
        orphan(cells); // FIRST_SWEEP
        sink++;
        orphan(cells); // SECOND_SWEEP
        sink++;
    }
    sink++;
}

APART std::thread start()
{
    return std::thread(nap, 10); // START
}

#define FOUR(call) call; call; call; call

int main(int, char **argv)
{
    const auto is = [=](const char *name) { return std::strcmp(argv[1], name) == 0; };
    if (is("uneven")) {
        even(); // OUTER
        for_each(250, 50); // UNEVEN
        FOUR(for_each(2, 2)); // ONE_LINE
    } else if (is("recursion")) {
        for (int depth : {0, 1, 2, 7, 200})
            descend(depth); // TOP
    } else if (is("loops")) {
        sweep(); // SWEEP
    } else if (is("threads")) {
        std::thread first = start(); // FIRST_THREAD
        std::thread second = start(); // SECOND_THREAD
        first.join();
        second.join();
    }
    return 0;
}
