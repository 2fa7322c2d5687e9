// The platform's screen. It loads the module of host/screen/ when a call first needs it.
#pragma once

#include "host/screen/module.h"

// Must not move once open.
typedef struct ScreenLoader {
    KeelMemory *memory;
    bool allows_window; // false until a command says otherwise
    const char *folder; // where to look for the module; NULL is beside the program or libkeel.so

    const ScreenModule *module; // NULL until it is loaded
    KeelScreen screen;
    KeelStatus failure; // loading is tried once
    KeelError reason;
} ScreenLoader;

KeelScreen screen_loader_open(ScreenLoader *loader, KeelMemory *memory);
void screen_loader_close(ScreenLoader *loader);
