# `make library`: build/CONFIG/libkeel.a and libkeel.so. Both are made of one object, in which only
# what keel.h marks with KEEL_API stays global, so that no other name can clash with an engine's.

# Changes only if a program that was linked with an earlier libkeel.so would stop working.
LIBRARY_SONAME := libkeel.so.0

# What a program that links libkeel.a needs besides: pkg-config's names, and then flags.
LIBRARY_REQUIRES := lua5.4 jansson libmd libutf8proc zlib libdeflate libuv libenet spng libturbojpeg
LIBRARY_SYSTEM_LIBS := -lm -ldl -lpthread
LIBRARY_LIBS = $(shell pkg-config --libs $(LIBRARY_REQUIRES)) $(LIBRARY_SYSTEM_LIBS)

SANITIZERS_sanitize := -fsanitize=address,undefined,float-cast-overflow
SANITIZERS_thread := -fsanitize=thread

# Inlines across the layers here, and leaves machine code that any linker takes.
MERGE_FLAGS_release := $(if $(findstring clang,$(CC)),,-O2 -fPIC -flto=auto -flinker-output=nolto-rel)

LIBRARY_LAYERS := library host bindings core

.PHONY: library
library: $(foreach file,libkeel.a libkeel.so,build/$(or $(CONFIG),release)/$(file))

build/lists/exports: host/include/keel.h
	@mkdir -p $(@D)
	@sed -n 's/^KEEL_API [^(]*\(keel_[a-z0-9_]*\)(.*/\1/p' $< >$@

# build-CONFIG makes the layers. The empty recipe has make look at their times afterwards.
$(foreach layer,$(LIBRARY_LAYERS),build/%/lib/lib$(layer).a): build-% ;

build/%/lib/keel.o: $(foreach layer,$(LIBRARY_LAYERS),build/%/lib/lib$(layer).a) build/lists/exports
	@echo "$*: libkeel"
	@$(CC) -r -nostdlib $(MERGE_FLAGS_$*) -o $@ $$(sed 's/^/-Wl,-u,/' build/lists/exports) \
	    $(filter %.a,$^)
	@objcopy --keep-global-symbols=build/lists/exports $@

build/%/libkeel.a: build/%/lib/keel.o
	@rm -f $@
	@$(AR) rcs $@ $<

# It is never unloaded, since the watchdog's signal handler stays installed.
build/%/$(LIBRARY_SONAME): build/%/lib/keel.o
	@$(CC) -shared $(SANITIZERS_$*) $(LDFLAGS) -o $@ $< -Wl,-soname,$(@F),-z,nodelete,--as-needed \
	    $(if $(SANITIZERS_$*),,-z defs) $(LIBRARY_LIBS)

build/%/libkeel.so: build/%/$(LIBRARY_SONAME)
	@ln -sf $(<F) $@
