// Shorthand for making values in tests. Each fails the test rather than returning a status.
#pragma once

#include "core/value/schemas.h"
#include "core/value/struct.h"
#include "core/value/table.h"
#include "tests/core/support/test.h"

KeelValue test_string(KeelMemory *memory, const char *text);

// A value from Lua-like text with single quotes and no spaces: "{1,'a',{x=true,[9]=2.5}}".
KeelValue test_value(KeelMemory *memory, const char *text);

// Defines "test:name" from such text, and returns it borrowed from the lookup.
KeelSchema *test_schema(KeelMemory *memory, KeelSchemas *schemas, const char *name,
                        KeelSchema *parent, const char *fields);

KeelValue test_struct(KeelMemory *memory, KeelSchema *schema);

// Compares with what keel_value_describe writes.
void test_assert_described(KeelValue value, const char *expected);
