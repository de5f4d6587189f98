/* Each marked line calls libc through the C++ library, and must be the place of that call. */
#include <chrono>
#include <condition_variable>
#include <cstdlib>
#include <execinfo.h>
#include <future>
#include <mutex>
#include <stdexcept>
#include <thread>
#include <vector>

static std::mutex mutex;
static std::condition_variable condition;
static std::vector<std::thread> threads;
static bool is_ready;
static volatile int sink;

static void nap()
{
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
}

__attribute__((noinline)) static void join_last()
{
    threads.back().join(); /* JOIN */
}

/* Its calls have many stacks, and one place. */
__attribute__((noinline)) static void descend(int depth) /* NOLINT(misc-no-recursion) */
{
    if (depth > 1) {
        descend(depth - 1);
        sink = depth;
        descend(depth - 2);
    } else {
        std::thread thread([] { sink = 0; }); /* RECURSIVE_CREATE */
        thread.detach();
    }
    sink = depth;
}

/* Whoever comes first waits, so a round or another has each kind of wait. */
static void wait_in_every_way()
{
    std::promise<int> promise;
    std::future<int> future = promise.get_future();
    std::unique_lock<std::mutex> held(mutex);
    is_ready = false;
    auto body = [&promise] {
        {
            std::lock_guard<std::mutex> guard(mutex); /* LOCK */
            is_ready = true;
            condition.notify_one(); /* NOTIFY */
        }
        nap();
        promise.set_value(1); /* SET */
    };
    threads.emplace_back(body); /* CREATE */
    nap();
    condition.wait(held, [] { return is_ready; }); /* WAIT */
    held.unlock();
    sink = future.get();                       /* GET */
    join_last();                               /* CALLER */
    (void)std::async(std::launch::async, nap); /* ASYNC */
}

int main(int argc, char **argv)
{
    for (long round = std::strtol(argv[argc - 1], nullptr, 10); round > 0; round--)
        wait_in_every_way();
    descend(9);
    /* The program's own unwinder still works. */
    try {
        void *frames[8];
        if (backtrace(frames, 8) > 2)
            throw std::runtime_error("thrown");
    } catch (const std::runtime_error &) {
        return 0;
    }
    return 1;
}
