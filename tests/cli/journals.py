"""Writes journals as the recorder does, for runs whose times must be exact. Times are in
milliseconds, and src/journal/ has the numbers."""
import pathlib
import struct

MS = 1_000_000
START = 1000 * MS
LEFT, RIGHT = 64, 128
NO_ENDING, EXITED, SIGNALLED, LIMIT_REACHED = 0, 1, 3, 6
ENTRIES = {"thread_begin": 1, "enter": 8, "leave": 9, "acquire": 19, "release": 20, "comm": 22,
           "send": 23, "receive": 25, "collective": 26, "post_receive": 27, "await": 31,
           "pthread_create": 32, "pthread_begin": 33, "wait": 34, "signal": 35, "semaphore": 36,
           "fork": 3, "join": 4, "master_begin": 5, "worker_begin": 6, "member_end": 7,
           "loop_begin": 16, "loop_end": 17, "preempted": 21, "scheduled_loop": 41,
           "small_team": 46, "single": 47, "binding": 48, "thread_end": 2, "sizes": 42,
           "sources": 43}
SITES = {"MPI_Init": 14, "MPI_Recv": 14, "MPI_Send": 14, "MPI_Barrier": 14, "MPI_Irecv": 14,
         "pthread_create": 15, "pthread_join": 16, "pthread_mutex_lock": 17,
         "pthread_barrier_wait": 19, "pthread_cond_wait": 20, "pthread_cond_signal": 21,
         "sem_wait": 22, "sem_post": 23, "GOMP_parallel": 0, "GOMP_loop_end": 7,
         "GOMP_loop_start": 9, "MPI_Alltoallv": 14, "MPI_Iprobe": 14}


def varint(number):
    """The low three bits count the further bytes."""
    more = ((number << 3 | 1).bit_length() - 1) // 8
    return (number << 3 | more).to_bytes(1 + more, "little")


class Thread:
    def __init__(self):
        self.data = b""
        self.time = 0

    def add(self, time, kind, *fields):
        """A field may be the name of a site."""
        now = START + round(time * MS)
        numbers = [list(SITES).index(each) if each in SITES else each for each in fields]
        self.data += bytes([ENTRIES[kind]]) + b"".join(map(varint, [now - self.time, *numbers]))
        self.time = now
        return self


def threads(count):
    """The main thread, and the pthreads that it creates."""
    main = Thread().add(0, "thread_begin")
    for number in range(1, count):
        main.add(0, "pthread_create", "pthread_create", number)
    return [main, *(Thread().add(1, "pthread_begin", number) for number in range(1, count))]


def crossed_locks(has_timeout=False):
    """The second thread begins to wait at 100 ms, and a third one computes."""
    main, other, busy = threads(3)
    for thread, time, held, wanted in (main, 50, LEFT, RIGHT), (other, 100, RIGHT, LEFT):
        thread.add(10, "wait", "pthread_mutex_lock", held, 0, 0).add(10, "acquire", held, 1)
        thread.add(time, "wait", "pthread_mutex_lock", wanted, has_timeout and thread is main, 0)
    return main, other, busy


def rank(number, size):
    """After MPI_Init. Communicator 0 is MPI_COMM_WORLD."""
    return (Thread().add(0, "thread_begin").add(0, "enter", "MPI_Init")
            .add(0, "comm", 0, 77, 0, number, size).add(1, "leave", 0))


def write(all_threads, end=0, ending=SIGNALLED, signal=15, alive=0, last_entry=0, place=(0, 0),
          folder="trace", is_plain=True):
    """`place` is the process's rank and the size of its job."""
    number, size = place
    journal = pathlib.Path(folder, f"program-rank{number}" if size else "program", "journal")
    journal.mkdir(parents=True)
    for index, thread in enumerate(all_threads):
        (journal / str(index)).write_bytes(thread.data.ljust(16384, b"\0"))
    (journal / "sites").write_text("".join(
        f"{field}\0" for name, kind in SITES.items() for field in ("s", kind, name, "", *"00000")))

    def moment(time):
        return START + round(time * MS) if time else 0
    (journal / "head").write_bytes(struct.pack(
        "<24s7Q256s256s256s8Q256s512s8Q96s96s128x", b"otter-graph journal", 4, 100 + number, START,
        moment(end), ending, signal if ending == SIGNALLED else 0, 0, b"program", b"node", b"run",
        len(all_threads), 0, len(SITES), 2 if size else 0, number, size, 0, 0, b"", b"",
        1, 0, START, 4, is_plain and not size, 0, moment(alive), moment(last_entry), b"clock",
        b"pids"))
