#include "tests/library/engine.h"

#include <ftw.h>
#include <sys/stat.h>

typedef union BlockHeader {
    size_t size;
    max_align_t alignment;
} BlockHeader;

// With a header, a block that went to free() instead would crash.
static void *resize(void *context, void *block, size_t old_size, size_t new_size)
{
    Engine *engine = context;
    BlockHeader *header = block ? (BlockHeader *)block - 1 : NULL;
    if (old_size != (header ? header->size : 0)) {
        engine->wrong_sizes++;
    }
    if (new_size == 0) {
        engine->live_bytes -= (long)old_size;
        free(header);
        return NULL;
    }
    if (new_size > old_size && --engine->until_no_memory == 0) {
        return NULL;
    }
    header = realloc(header, sizeof *header + new_size);
    if (!header) {
        abort();
    }
    header->size = new_size;
    engine->live_bytes += (long)new_size - (long)old_size;
    return header + 1;
}

void note(Transcript *transcript, const char *format, ...)
{
    size_t used = strlen(transcript->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(transcript->text + used, sizeof transcript->text - used, format, arguments);
    va_end(arguments);
}

static void note_print(void *context, const char *text, size_t size)
{
    note(&((Engine *)context)->printed, "%.*s", (int)size, text);
}

static void note_log(void *context, KeelSeverity severity, const char *package, const char *text,
                     size_t size)
{
    static const char *const NAMES[] = {"debug", "info", "warning", "error"};
    note(&((Engine *)context)->logged, "%s %s %.*s\n", NAMES[severity], package ? package : "-",
         (int)size, text);
}

int engine_open(void **state)
{
    Engine *engine = calloc(1, sizeof *engine);
    *state = engine;
    if (!engine) {
        return -1;
    }
    engine->platform = (KeelPlatformTable){.resize = resize, .print = note_print, .log = note_log};
    engine->options = (KeelOptions){.platform = &engine->platform, .context = engine};
    engine->options.stores_nothing = true;
    const char *temporary = getenv("TMPDIR");
    snprintf(engine->folder, sizeof engine->folder, "%s/engine-XXXXXX",
             temporary ? temporary : "/tmp");
    return mkdtemp(engine->folder) ? 0 : -1;
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place)
{
    (void)facts;
    (void)kind;
    (void)place;
    return remove(path);
}

int engine_close(void **state)
{
    Engine *engine = *state;
    assert_succeeds(keel_destroy(engine->runtime));
    assert_int_equal(engine->live_bytes, 0);
    assert_int_equal(engine->wrong_sizes, 0);
    int result = nftw(engine->folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    free(engine);
    return result;
}

const char *engine_path(const Engine *engine, const char *name)
{
    static _Thread_local char paths[5][PATH_SIZE];
    static _Thread_local size_t count;
    char *path = paths[count++ % 5];
    snprintf(path, PATH_SIZE, "%s/%s", engine->folder, name);
    return path;
}

void engine_write_bytes(const Engine *engine, const char *name, const void *bytes, size_t size)
{
    char path[PATH_SIZE];
    snprintf(path, sizeof path, "%s/%s", engine->folder, name);
    char *slash = strrchr(path, '/');
    *slash = '\0';
    mkdir(path, 0700);
    *slash = '/';
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
}

void engine_write(const Engine *engine, const char *name, const char *text)
{
    engine_write_bytes(engine, name, text, strlen(text));
}

const char *engine_write_package(const Engine *engine, const char *name, const char *source)
{
    char path[PATH_SIZE / 4];
    char manifest[PATH_SIZE];
    snprintf(manifest, sizeof manifest, "name = %s\nversion = 1.0\n", name);
    snprintf(path, sizeof path, "%s/mod.ini", name);
    engine_write(engine, path, manifest);
    snprintf(path, sizeof path, "%s/init.lua", name);
    engine_write(engine, path, source);
    return engine_path(engine, name);
}

KeelRuntime *engine_create(Engine *engine)
{
    if (!engine->runtime) {
        assert_succeeds(keel_create(&engine->options, &engine->runtime));
    }
    return engine->runtime;
}

KeelRuntime *engine_load(Engine *engine, const char *source)
{
    assert_succeeds(keel_load(engine_create(engine), engine_write_package(engine, "game", source)));
    return engine->runtime;
}

KeelRuntime *engine_play(Engine *engine, const char *source)
{
    assert_succeeds(keel_step(engine_load(engine, source)));
    return engine->runtime;
}
