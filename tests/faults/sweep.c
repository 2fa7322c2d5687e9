// Fails allocations in turn through a session, from the repository's root:
//
//   faults once|twice|lasting STRIDE [FIRST [LAST]]
//
// The session is played once. At each chosen allocation it forks, and the child plays on without
// that memory. A child must free all it took, and either play as if nothing had happened or say
// that memory ran out.
#include "host/platform/temporary.h"
#include "tests/faults/session.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { HANG_SECONDS = 5, OPEN_FOLDERS = 8 };

typedef enum Shortage {
    SHORTAGE_ONCE,  // Lua collects garbage, at a moment when it otherwise never would, and goes on
    SHORTAGE_TWICE, // Lua's second try fails too
    SHORTAGE_LASTING, // nothing more is given
    SHORTAGE_COUNT,
} Shortage;

static const char *const SHORTAGE_NAMES[] = {"once", "twice", "lasting"};

typedef struct Sweep {
    Shortage shortage;
    long stride; // 0 fails none
    long first;
    long last;

    long count; // of the requests for memory
    long blocks;
    long passed;
    long failed;

    bool is_child;
    size_t retried_size; // the next request fails too, if it is of this size
} Sweep;

// The sanitizers' own, which other builds lack.
size_t __sanitizer_get_current_allocated_bytes(void) __attribute__((weak)); // NOLINT
void __sanitizer_print_stack_trace(void) __attribute__((weak));             // NOLINT

// Includes what libraries take for themselves.
static size_t malloc_bytes(void)
{
    return __sanitizer_get_current_allocated_bytes ? __sanitizer_get_current_allocated_bytes() : 0;
}

// Nothing here need survive a power cut, and waiting for the disk would take most of the time.
int fsync(int descriptor) // NOLINT(readability-inconsistent-declaration-parameter-name)
{
    (void)descriptor;
    return 0;
}

static int link_for_child(const char *path, const struct stat *info, int kind, struct FTW *walk)
{
    (void)info;
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "../child/%s", path);
    if (walk->level == 0) {
        return 0;
    }
    return kind == FTW_D ? mkdir(copy, S_IRWXU) : link(path, copy);
}

// Keel replaces files and never writes into them, so links are as good as copies.
static void move_to_own_folder(void)
{
    temporary_folder_empty("../child");
    if (nftw(".", link_for_child, OPEN_FOLDERS, FTW_PHYS) != 0 || chdir("../child") != 0) {
        perror("cannot copy the user folders");
        _exit(EXIT_FAILURE);
    }
}

// The parent still stands at the allocation, so its stack says which one it was.
static void report_failure(const Sweep *sweep, int status)
{
    fprintf(stderr, "FAILED without allocation %ld (wait status %d)\n", sweep->count, status);
    if (__sanitizer_print_stack_trace) {
        __sanitizer_print_stack_trace();
    }
}

// Returns at once in the child, and in the parent when the child has ended.
static void branch(Sweep *sweep)
{
    pid_t child = fork();
    if (child == 0) {
        setrlimit(RLIMIT_CPU, &(struct rlimit){HANG_SECONDS, HANG_SECONDS + 1});
        move_to_own_folder();
        sweep->is_child = true;
        return;
    }
    int status = 0;
    if (child > 0 && waitpid(child, &status, 0) == child && status == 0) {
        sweep->passed++;
    } else {
        sweep->failed++;
        report_failure(sweep, status);
    }
}

static bool is_chosen(const Sweep *sweep)
{
    return sweep->stride > 0 && sweep->count >= sweep->first && sweep->count <= sweep->last &&
           (sweep->count - sweep->first) % sweep->stride == 0;
}

static bool refuses(Sweep *sweep, size_t size)
{
    if (sweep->is_child) {
        bool is_retry = size == sweep->retried_size;
        sweep->retried_size = 0;
        return is_retry || sweep->shortage == SHORTAGE_LASTING;
    }
    sweep->count++;
    if (is_chosen(sweep)) {
        branch(sweep);
    }
    if (sweep->is_child && sweep->shortage == SHORTAGE_TWICE) {
        sweep->retried_size = size;
    }
    return sweep->is_child;
}

// Shrinking may fail as well, as it may with realloc.
static void *resize(void *context, void *block, size_t old_size, size_t new_size)
{
    Sweep *sweep = context;
    if (new_size > 0 && refuses(sweep, new_size)) {
        return NULL;
    }
    sweep->blocks += (new_size > 0) - (block != NULL);
    return keel_system_allocator.resize(NULL, block, old_size, new_size);
}

static bool is_untroubled(const Transcript *transcript)
{
    return !transcript->complaint[0] && transcript->finished_count == SESSION_RUNTIMES;
}

// `expected` is NULL for the first play, in which libraries may take memory that they keep.
static bool play(Sweep *sweep, const char *packages, const Transcript *expected, Transcript *played)
{
    temporary_folder_empty(".");
    sweep->count = 0;
    size_t bytes_before = malloc_bytes();
    *played = session_play((KeelAllocator){.resize = resize, .context = sweep}, packages);
    size_t leaked = expected ? malloc_bytes() - bytes_before : 0;
    if (sweep->blocks != 0 || leaked != 0) {
        fprintf(stderr, "leaked %ld of Keel's blocks, and %zu bytes in all\n", sweep->blocks,
                leaked);
        return false;
    }
    bool is_as_expected =
        is_untroubled(played) && (!expected || played->printed == expected->printed);
    if (!is_as_expected && !(sweep->is_child && played->blames_memory)) {
        fprintf(stderr, "the game went wrong, and memory was not blamed: %s\n", played->complaint);
        return false;
    }
    return true;
}

static bool sweep_session(Sweep *sweep, const char *packages)
{
    Transcript expected;
    Transcript played;
    if (!play(&(Sweep){0}, packages, NULL, &expected)) {
        return false;
    }
    bool is_clean = play(sweep, packages, &expected, &played);
    if (sweep->is_child) {
        _exit(is_clean ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    return is_clean && sweep->passed > 0 && sweep->failed == 0;
}

static long number_at(int index, int count, char **words, long otherwise)
{
    return index < count ? strtol(words[index], NULL, 10) : otherwise;
}

static bool read_arguments(int count, char **words, Sweep *sweep)
{
    *sweep = (Sweep){
        .stride = number_at(2, count, words, 0),
        .first = number_at(3, count, words, 1),
        .last = number_at(4, count, words, LONG_MAX),
    };
    for (; sweep->stride > 0 && sweep->shortage < SHORTAGE_COUNT; sweep->shortage++) {
        if (strcmp(words[1], SHORTAGE_NAMES[sweep->shortage]) == 0) {
            return true;
        }
    }
    return false;
}

int main(int argc, char **argv)
{
    Sweep sweep;
    if (!read_arguments(argc, argv, &sweep)) {
        fputs("usage: faults once|twice|lasting STRIDE [FIRST [LAST]]\n", stderr);
        return EXIT_FAILURE;
    }
    KeelMemory *memory = keel_memory_open(keel_system_allocator);
    char packages[PATH_MAX];
    char *scratch = NULL;
    KeelError error;
    bool is_ready = memory && realpath("tests/faults", packages) &&
                    temporary_folder_make(memory, &scratch, &error) == KEEL_OK &&
                    chdir(scratch) == 0 && mkdir("child", S_IRWXU) == 0 &&
                    mkdir("parent", S_IRWXU) == 0 && chdir("parent") == 0;
    if (!is_ready) {
        perror("cannot find tests/faults, or make a temporary folder");
    }
    bool has_passed = is_ready && sweep_session(&sweep, packages);
    temporary_folder_remove(scratch);
    keel_memory_close(memory);
    printf("%s, of %ld allocations: %ld passed, %ld failed\n", SHORTAGE_NAMES[sweep.shortage],
           sweep.count, sweep.passed, sweep.failed);
    return has_passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
