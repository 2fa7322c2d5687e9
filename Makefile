define HELP
make test ONLY=grid CONFIG=sanitize
                   build and run just the tests whose names start with "grid", in one configuration;
                   ONLY=core/grid, lua/grid, cli/grid or library/ picks one kind
make               build build/release/keel and libkeel; CONFIG=sanitize or CONFIG=thread for the others
make library       build build/release/libkeel.a and libkeel.so, for engines
make test          run every test, under the sanitizers too
make demo          run the example game from its zip
make install       install under PREFIX=/usr/local; takes DESTDIR and LIBDIR too
make uninstall     remove what was installed under PREFIX
make dist          write the source archive and the .deb to build/dist/; or make archive, make deb
make bench         compare speed with the peers; ONLY=w4 picks a workload, and GROWTH=1
                   compares each with itself at ten times the size
make soak          play the example game for an hour of game time, and see that memory stays flat
make faults        fail each allocation of a small game in turn; STRIDE=10 fails every tenth
make fuzz          fuzz the readers with clang; ONLY=codec picks a target, SECONDS=30 the time
make lint          check formatting, run the linters; FILES="a.c b.lua" checks only those
make format        reformat the code; takes FILES too
make docs          regenerate docs/reference.md, and the editor stubs in build/stubs/
make promise       add what is new in the public API to tests/public_api.txt
make clean         remove all that was generated
endef

CONFIGS := release sanitize thread
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
MAKEFLAGS += $(if $(filter 0,$(MAKELEVEL)),--jobs=$(JOBS)) --no-print-directory --no-builtin-rules
LUA := lua5.4
SHELL := bash
.SHELLFLAGS := -o pipefail -c

ifneq ($(filter-out $(CONFIGS),$(CONFIG)),)
    $(error CONFIG is '$(CONFIG)', but must be one of: $(CONFIGS))
endif

# STRICT=1 turns the compiler's warnings into errors.
ifdef STRICT
    export CFLAGS += -Werror
endif

# $(call find,FOLDERS,PATTERN) lists files at any depth.
find = $(sort $(foreach folder,$(wildcard $1),$(shell find $(folder) -type f -name '$2')))

C_SOURCES := $(call find,core bindings host tests/core tests/faults tests/fuzz,*.c)
BUILTIN_FILES := $(call find,scripts/keel,[!.]*)
TEMPLATES := $(call find,scripts/templates,[!.]*) $(wildcard scripts/templates/*/.[a-z]*)

ifneq ($(filter clean format,$(MAKECMDGOALS)),)
.NOTPARALLEL:
endif

.DELETE_ON_ERROR:
.SECONDARY:
.PHONY: all help clean demo docs promise bench soak always

all: $(addprefix build-,$(or $(CONFIG),release))

help:
	@: $(info $(HELP))

clean:
	rm -rf build $(DEMO)/assets

# System packages. Each goal's are installed in turn, because apt runs only once at a time.

build/packages/%: vendor/packages.txt
	@mkdir -p $(@D)
	@$(if $(shell command -v flock),flock $(@D)) vendor/install.sh $*
	@touch $@

# Generated files. A list changes only when its contents do, so adding or removing a file counts as
# a change just as editing one does.

build/lists/sources: LIST = $(C_SOURCES)
build/lists/builtin: LIST = $(BUILTIN_FILES) $(TEMPLATES)
build/lists/%: always
	@mkdir -p $(@D)
	@echo $(LIST) | cmp -s - $@ || echo $(LIST) >$@

HELP_PAGES := build/generated/console/api.lua

$(HELP_PAGES): always | build/packages/build
	@$(LUA) tools/generate.lua help $@

# `keel new` gives every package the editor stubs.
build/generated/builtin_files.c: tools/embed.lua $(BUILTIN_FILES) $(TEMPLATES) build/lists/builtin \
        $(HELP_PAGES) build/stubs/keel.lua
	@$(LUA) tools/embed.lua $@ scripts/keel $(BUILTIN_FILES) console/api.lua=$(HELP_PAGES) \
	    $(join $(TEMPLATES:scripts/%=%=),$(TEMPLATES)) \
	    $$(find build/stubs -name '*.lua' | sed 's|^build/\(.*\)|templates/common/.keel/\1=&|')

# premake's makefiles notice neither new flags, nor another compiler or Lua, nor an archive's removed
# members.
TOOLCHAIN := $(strip $(CC) $(shell pkg-config --cflags --libs lua5.4 2>/dev/null))
ifneq ($(TOOLCHAIN),$(shell cat build/projects/flags 2>/dev/null))
build/projects/flags: always
endif
build/projects/flags: premake5.lua
	@rm -rf $(CONFIGS:%=build/%/objects)
	@mkdir -p $(@D)
	@echo '$(TOOLCHAIN)' >$@

# The core tests are among the projects once cmocka is there.
WANTS_CMOCKA := $(filter test lint,$(MAKECMDGOALS:lint-%=lint))
PREMAKE = $(if $(shell command -v premake5),premake5,premake4 --file=premake5.lua)

build/projects/stamp: build/projects/flags build/lists/sources build/packages/build \
        $(WANTS_CMOCKA:%=build/packages/%) | build/generated/builtin_files.c
	@rm -f $(CONFIGS:%=build/%/lib/*.a)
	@$(PREMAKE) gmake >$@.log || { cat $@.log; exit 1; }
	@touch $@

# build-CONFIG builds the projects that PROJECTS_CONFIG names, in one call, since they share layers.
LAYERS := $(foreach layer,core bindings host,$(if $(filter $(layer)/%,$(C_SOURCES)),$(layer)))
KEEL_PROJECT := $(if $(wildcard host/cli/main.c),keel keel_screen library,$(LAYERS))

build-%: build/projects/stamp build/generated/builtin_files.c $(WANTS_CMOCKA:%=build/packages/%) \
        always
	@$(MAKE) --silent -C build/projects config=$* $(or $(PROJECTS_$*),$(KEEL_PROJECT)) \
	    | sed -u -e '/^==== Building/d' -e '/^Linking/d' -e 's/^/$*: /'

# The API's annotation blocks feed the editor stubs and the reference.

build/stubs/keel.lua: $(call find,bindings,*.c) $(BUILTIN_FILES) $(call find,tools,*.lua) \
        build/lists/sources build/lists/builtin | build/packages/build
	@rm -rf $(@D)
	@$(LUA) tools/generate.lua stubs $(@D)

docs: build/stubs/keel.lua
	@$(LUA) tools/generate.lua reference docs/reference.md

promise: build/$(or $(CONFIG),release)/libkeel.so
	@$(LUA) tools/promise.lua build/$(or $(CONFIG),release)/keel

# The example game runs from a zip, as a shipped one would.

DEMO := scripts/examples/dungeon

# Its tiles and rooms are generated, which keeps hundreds of small files out of the repository.
$(DEMO)/assets: $(call find,tools/art,*.lua) | build/packages/build
	@rm -rf $@ build/assets
	@$(LUA) tools/art/dungeon.lua build/assets
	@mv build/assets $@

all: $(DEMO)/assets

build/dungeon.zip: $(DEMO)/assets always | build/packages/demo
	@rm -f $@
	@cd $(DEMO) && zip -q -r -X "$(abspath $@)" . -x 'tests/*'

demo: build-release build/dungeon.zip
	build/release/keel run build/dungeon.zip

bench: build-release build/packages/bench
	@XDG_DATA_HOME="$(abspath build/bench/data)" $(LUA) tests/bench/run.lua $(ONLY)

soak: build-release $(DEMO)/assets build/packages/test
	@SOAK_MINUTES=$(or $(MINUTES),60) $(LUA) tests/cli/soak_test.lua

include host/library/library.mk tests/tests.mk tests/fuzz/fuzz.mk tools/lint.mk tools/package/package.mk
