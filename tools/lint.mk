# `make lint` and `make format`. A file that passes leaves a stamp in build/lint/, and is checked
# again only when it, a header that it includes or the tool's settings change.

ALL_C := $(call find,core bindings host scripts tests,*.[ch])
ALL_LUA := premake5.lua $(call find,scripts tools tests,*.lua)
TYPED_LUA := $(foreach file,$(call find,scripts tools,*.lua),$(if $(findstring /tests/,$(file)),,$(file)))

# FILES may name folders too.
chosen = $(if $(FILES),$(filter $(FILES) $(addsuffix /%,$(FILES:/=)),$1),$1)
LINT_C := $(call chosen,$(ALL_C))
LINT_LUA := $(call chosen,$(ALL_LUA))

LINT_TOOLS := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/keel/lint
WITH_LINT_TOOLS := PATH="$(LINT_TOOLS)/bin:$$PATH"
STAMP = @mkdir -p $(@D) && touch $@

.PHONY: lint lint-checks lint-includes lint-tools format

# One run shows every finding.
lint:
	$(if $(LINT_C)$(LINT_LUA),,$(error FILES names no C or Lua file of the project))
	@$(MAKE) --keep-going --output-sync lint-checks
	@echo "Lint found nothing."

lint-checks: lint-includes build/stubs/keel.lua \
    $(LINT_C:%=build/lint/%.format) $(LINT_LUA:%=build/lint/%.format) \
    $(LINT_LUA:%=build/lint/%.luacheck) $(if $(call chosen,$(TYPED_LUA)),build/lint/types) \
    $(patsubst %,build/lint/%.tidy,$(filter %.c,$(LINT_C)))

lint-tools: build/packages/lint
	@mkdir -p "$(LINT_TOOLS)/bin"
	@flock "$(LINT_TOOLS)" vendor/install_lint_tools.sh "$(LINT_TOOLS)"

format: lint-tools
	$(if $(LINT_C),@clang-format -i $(LINT_C))
	$(if $(LINT_LUA),@$(WITH_LINT_TOOLS) stylua $(LINT_LUA))

lint-includes: build/packages/build
	@$(LUA) tools/check_includes.lua $(ALL_C)

build/lint/%.lua.format: %.lua stylua.toml | lint-tools
	@$(WITH_LINT_TOOLS) stylua --check $<
	$(STAMP)

build/lint/%.format: % .clang-format | lint-tools
	@clang-format --dry-run --Werror --ferror-limit=3 $<
	$(STAMP)

build/lint/%.luacheck: % .luacheckrc | lint-tools
	@report=$$(luacheck --formatter plain --codes $<) || { echo "$$report"; exit 1; }
	$(STAMP)

build/lint/%.tidy: % .clang-tidy premake5.lua | lint-tools build/projects/stamp
	@report=$$(clang-tidy --quiet -p build $< 2>&1) || { echo "$$report"; exit 1; }
	$(STAMP)
	@$(CC) -I. -MM -MG -MP -MT $@ -MF $@.d $<

build/lint/types: $(TYPED_LUA) build/stubs/keel.lua .luarc.json | lint-tools
	@report=$$($(WITH_LINT_TOOLS) lua-language-server --check=. --checklevel=Warning \
	    --logpath=$(abspath $@.log) --metapath=$(abspath $@.meta) \
	    | sed -e 's/.*\r//' -e 's/\x1b\[[0-9]*m//g') || { echo "$$report"; exit 1; }
	$(STAMP)

-include $(call find,build/lint,*.d)
