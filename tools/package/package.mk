# `make install`, `make uninstall` and `make dist`.

PREFIX ?= /usr/local
PACKAGED := $(or $(CONFIG),release)
PACKAGE = @$(LUA) tools/package.lua

.PHONY: install uninstall dist archive deb

# So that `sudo make install` has nothing left to build, and leaves no files of root's in build/.
all: library

# As variables of the environment, paths need no quoting.
install uninstall: export PREFIX := $(PREFIX)
install uninstall: export LIBDIR := $(LIBDIR)
install uninstall: export DESTDIR := $(DESTDIR)
archive deb: export DISTDIR := $(or $(DISTDIR),build/dist)

BUILD_FACTS = build/$(PACKAGED) '$(LIBRARY_LIBS)' '$(SANITIZERS_$(PACKAGED))'

install: all
	$(PACKAGE) install $(BUILD_FACTS)

uninstall:
	$(PACKAGE) uninstall

dist: archive deb

archive: | build/packages/build
	$(PACKAGE) archive

deb: all build/packages/deb
	$(PACKAGE) deb $(BUILD_FACTS)
