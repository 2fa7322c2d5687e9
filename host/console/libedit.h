// libedit, loaded when a prompt opens, so that no other command pays for it at its start.
#pragma once

#include "core/base/status.h"

#include <histedit.h>

// Each member is the library's function of that name.
typedef struct Libedit {
    EditLine *(*el_init_fd)(const char *, FILE *, FILE *, FILE *, int, int, int);
    void (*el_end)(EditLine *);
    int (*el_set)(EditLine *, int, ...);
    int (*el_wset)(EditLine *, int, ...);
    const wchar_t *(*el_wgets)(EditLine *, int *);
    const LineInfoW *(*el_wline)(EditLine *);
    int (*el_insertstr)(EditLine *, const char *);
    void (*el_deletestr)(EditLine *, int);
    int (*el_cursor)(EditLine *, int);
    void (*el_push)(EditLine *, const char *);
    History *(*history_init)(void);
    void (*history_end)(History *);
    int (*history)(History *, HistEvent *, int, ...);
} Libedit;

// The library then stays for the life of the process.
KeelStatus libedit_load(Libedit *libedit, KeelError *error);
