// keel.testing, which a host adds to the standard modules when it runs a test.
#pragma once

#include "bindings/testing/clients.h"

extern const Module testing_module;

// Whether testing.step or testing.advance has asked for frames beyond the next one.
bool testing_is_stepping(const Runtime *runtime);

// Makes the runtime the one whose test may have clients. The network must outlive it.
void testing_set_network(Runtime *runtime, TestNetwork *network);

// NULL on a client.
TestNetwork *testing_network(const Runtime *runtime);

// As task_wait_in, until the end of this frame or the next, when the clients have run theirs.
int testing_wait_a_frame(lua_State *L, const char *what, lua_CFunction resume);

// From l_testing_client.c.
int l_testing_client(lua_State *L);
void testing_declare_client(lua_State *L);
