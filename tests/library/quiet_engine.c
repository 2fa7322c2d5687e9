// An engine with no callbacks, for tests/cli/embed_test.lua, which compiles it as C++.
//
//   quiet_engine GAME REPORT [SOCKET]
//
// It runs the game until that quits, and then writes the status to the file REPORT.
#include <keel.h>
#include <locale.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    setlocale(LC_ALL, "");
    KeelOptions options;
    memset(&options, 0, sizeof options);
    options.refuses_signals = true;
    options.serves_console = argc > 3;
    options.console_path = argv[3];
    KeelRuntime *runtime;
    if (keel_create(&options, &runtime) == KEEL_SUCCESS) {
        keel_load(runtime, argv[1]);
    }
    while (!keel_is_quitting(runtime) && keel_step(runtime) == KEEL_SUCCESS) {
        keel_draw(runtime);
        keel_triangulate(runtime);
        usleep(1000);
    }
    int status = -1;
    keel_end(runtime, &status);
    keel_destroy(runtime);

    FILE *report = fopen(argv[2], "w");
    if (!report) {
        return 1;
    }
    fprintf(report, "%d %.1f", status, 0.5); // the fraction shows whose locale is in force
    return fclose(report);
}
