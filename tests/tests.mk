# `make test`. A test program is named KIND/TOPIC, and running it in a configuration leaves
# build/results/CONFIG/KIND/TOPIC.

topics = $(patsubst $1/%_test$2,%,$(wildcard $1/*_test$2))

FUZZ_TOPICS := $(patsubst tests/fuzz/%_fuzz.c,%,$(wildcard tests/fuzz/*_fuzz.c))

# `make test` fails one allocation in this many, in each way. `make faults` fails them all.
FAULTS_SAMPLE_STRIDE := 199
SHORTAGES := once twice lasting

TESTS := $(addprefix cli/,$(call topics,tests/cli,.lua)) \
    $(addprefix lua/,$(call topics,tests/lua/tests,.lua)) \
    $(patsubst scripts/examples/%/tests,example/%,$(wildcard scripts/examples/*/tests)) \
    $(addprefix library/,$(call topics,tests/library,.c)) \
    $(SHORTAGES:%=faults/%) \
    $(addprefix core/,$(call topics,tests/core,.c) $(FUZZ_TOPICS:%=fuzz_%))

ifdef ONLY
    wanted = $(filter $(addsuffix %,$(ONLY)),$1 $(notdir $1))
    TESTS := $(strip $(foreach test,$(TESTS),$(if $(call wanted,$(test)),$(test))))
    $(if $(TESTS),,$(if $(filter test,$(MAKECMDGOALS)),$(error No test's name starts with '$(ONLY)')))
endif

uses_threads = $(or $(findstring bundle,$1),$(findstring thread,$1))

TESTS_release := $(TESTS)
# cli/dist runs no C that cli/install does not.
TESTS_sanitize := $(if $(CONFIG),$(TESTS),$(filter-out cli/dist,$(TESTS)))
TESTS_thread := $(if $(CONFIG),$(TESTS),$(foreach test,$(TESTS),$(if $(call uses_threads,$(test)),$(test))))

RECORD = @$(LUA) tests/run.lua record $@

ENGINE_FLAGS = -std=c11 -g -Wall -Wextra -D_GNU_SOURCE -I. -Ihost/include \
    $(shell pkg-config --cflags cmocka lua5.4)
ENGINE_LIBS = $(shell pkg-config --libs cmocka lua5.4) -lm -lpthread

define TEST_RULES
RESULTS += $(addprefix build/results/$1/,$(TESTS_$1))

test: PROJECTS_$1 := $(patsubst core/%,%_test,$(filter core/%,$(TESTS_$1))) \
    $(if $(filter faults/%,$(TESTS_$1)),faults) \
    $(if $(filter-out core/% faults/%,$(TESTS_$1)),keel keel_screen library)

build/results/$1/core/%: build-$1
	$$(RECORD) build/$1/tests/$$*_test

build/results/$1/library/%: build/$1/tests/library_%_test
	$$(RECORD) $$<

# These see Keel as an engine does: through keel.h and libkeel.so.
build/$1/tests/library_%_test: tests/library/%_test.c tests/library/engine.c \
        tests/library/engine.h build/$1/libkeel.so
	@mkdir -p $$(@D)
	@$$(CC) $$(ENGINE_FLAGS) $$(SANITIZERS_$1) $$(CFLAGS) $$(LDFLAGS) -o $$@ $$(filter %.c,$$^) \
	    -Lbuild/$1 -lkeel '-Wl,-rpath,$$$$ORIGIN/..' $$(ENGINE_LIBS)

build/results/$1/cli/promises: build/$1/libkeel.so
build/results/$1/cli/embed: build/$1/libkeel.a build/$1/libkeel.so
build/results/$1/cli/embed: export KEEL_SANITIZERS = $$(SANITIZERS_$1)
build/results/$1/cli/embed: export KEEL_LIBRARY_LIBS = $$(LIBRARY_LIBS)

build/results/$1/faults/%: build-$1
	$$(RECORD) build/$1/tests/faults $$* $(FAULTS_SAMPLE_STRIDE)

build/results/$1/lua/%: build-$1
	$$(RECORD) build/$1/keel test tests/lua/tests/$$*_test.lua

build/results/$1/example/%: build-$1 $(DEMO)/assets
	$$(RECORD) build/$1/keel test scripts/examples/$$*

build/results/$1/cli/install build/results/$1/cli/dist: build/$1/libkeel.a build/$1/libkeel.so
build/results/$1/cli/dist: $(if $(wildcard /etc/debian_version),build/packages/deb)

build/results/$1/cli/%: build-$1 $(DEMO)/assets
	$$(RECORD) env KEEL=build/$1/keel $(LUA) tests/cli/$$*_test.lua
endef

$(foreach config,$(or $(CONFIG),$(CONFIGS)),$(eval $(call TEST_RULES,$(config))))

.PHONY: test
test: export UBSAN_OPTIONS ?= print_stacktrace=1
test: export TSAN_OPTIONS ?= halt_on_error=1
test: $(RESULTS)
	@$(LUA) tests/run.lua total $(RESULTS)

FAULTS_CONFIG := $(or $(CONFIG),sanitize)

.PHONY: faults
faults: PROJECTS_$(FAULTS_CONFIG) := faults
faults: export UBSAN_OPTIONS ?= print_stacktrace=1
faults: $(SHORTAGES:%=faults-%)

faults-%: build-$(FAULTS_CONFIG)
	@build/$(FAULTS_CONFIG)/tests/faults $* $(or $(STRIDE),1)
