# `make fuzz`. Each target keeps its corpus, and any input that broke it, in build/fuzz/.

SECONDS ?= 30
FUZZ_TARGETS := $(filter $(or $(ONLY:=%),%),$(FUZZ_TOPICS))
FUZZ_CC := clang -std=c11 -I. -g -O1 -fsanitize=address,undefined -fno-sanitize-recover=all
FUZZ_CORE := $(patsubst %.c,build/fuzz/objects/%.o,$(filter core/%,$(C_SOURCES)))

.PHONY: fuzz
fuzz: $(FUZZ_TARGETS:%=fuzz-%)
	$(if $^,,$(error No fuzz target's name starts with '$(ONLY)'; there are: $(FUZZ_TOPICS)))

fuzz-%: build/fuzz/%_fuzz
	@mkdir -p build/fuzz/$*
	$< -max_total_time=$(SECONDS) -timeout=10 -verbosity=0 -print_final_stats=1 \
	    -artifact_prefix=build/fuzz/$*- build/fuzz/$*

build/fuzz/%_fuzz: build/fuzz/objects/tests/fuzz/%_fuzz.o build/fuzz/objects/tests/fuzz/libfuzzer.o \
        build/fuzz/libcore.a
	@$(FUZZ_CC) -fsanitize=fuzzer $^ $$(pkg-config --libs jansson libmd libutf8proc zlib) -lm -o $@

build/fuzz/libcore.a: $(FUZZ_CORE) build/lists/sources
	@rm -f $@
	@$(AR) rcs $@ $(FUZZ_CORE)

build/fuzz/objects/%.o: %.c | build/packages/build build/packages/fuzz
	@mkdir -p $(@D)
	@$(FUZZ_CC) -fsanitize=fuzzer-no-link -MMD -MP -c $< -o $@

-include $(call find,build/fuzz/objects,*.d)
