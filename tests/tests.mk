# Tests, linters and measurements. Included by the Makefile.

# Debian's packages serve the system's interpreter, which need not be the first on PATH.
PYTHON ?= $(firstword $(wildcard /usr/bin/python3) python3)
export PYTHON
export PYTHONDONTWRITEBYTECODE := 1

# Downloads stay outside the checkout.
CUVET_DOWNLOADS ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/cuvet
export CUVET_DOWNLOADS

UNIT_SOURCES := $(wildcard tests/unit/*_test.c)
FUZZ_SOURCES := $(wildcard tests/fuzz/*_fuzzer.c)
UNITS        := $(UNIT_SOURCES:tests/%.c=$(BUILD)/%)
REPLAYS      := $(FUZZ_SOURCES:tests/fuzz/%.c=$(BUILD)/replay/%)
FUZZERS      := $(FUZZ_SOURCES:tests/fuzz/%.c=$(BUILD)/fuzzers/%)
FUZZ         ?= $(FUZZ_SOURCES:tests/fuzz/%_fuzzer.c=%)
FUZZ_SECONDS ?= 300

PYTEST = CUVET_BUILD=$(abspath $(BUILD)) $(PYTHON) -m pytest -c tests/pytest.ini -o cache_dir=$(abspath $(BUILD))/pytest
TESTS ?= tests/unit tests/cli tests/property tests/fuzz
SUBMAKE = $(MAKE) --no-print-directory -s -j$(JOBS)

.PHONY: test test-programs sanitize tsan fuzz fuzzers conformance bench lint lint-c lint-other format

test:
	@$(DEPS) install build test
	@$(SUBMAKE) test-programs
	$(PYTEST) -n $(JOBS) $(TESTS)

test-programs: all $(UNITS) $(REPLAYS)

$(BUILD)/unit/%: $(BUILD)/obj/tests/unit/%.o $(PARTS)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(CV_LIBS) -lcmocka

$(BUILD)/replay/%: $(BUILD)/obj/tests/fuzz/%.o $(BUILD)/obj/tests/fuzz/replay.o $(PARTS)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(CV_LIBS)

$(BUILD)/fuzzers/%: $(BUILD)/obj/tests/fuzz/%.o $(PARTS)
	@mkdir -p $(@D)
	$(LINK) -fsanitize=fuzzer -o $@ $^ $(CV_LIBS)

ASAN := -DCV_SANITIZE -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer

sanitize:
	@CUVET_SANITIZER=address $(MAKE) --no-print-directory test BUILD=$(BUILD)/asan CFLAGS='-O1 -g' SANITIZE='$(ASAN)'

tsan: TESTS = tests/cli
tsan:
	@CUVET_SANITIZER=thread $(MAKE) --no-print-directory test BUILD=$(BUILD)/tsan CFLAGS='-O1 -g' \
		SANITIZE=-fsanitize=thread TESTS='$(TESTS)'

fuzzers: $(FUZZERS)

# make fuzz [FUZZ='name...'] [FUZZ_SECONDS=n] [FUZZ_FLAGS='flags for libFuzzer']
fuzz:
	@$(DEPS) install build fuzz
	@$(SUBMAKE) all
	@$(SUBMAKE) fuzzers BUILD=$(BUILD)/fuzz CC=clang CFLAGS='-O1 -g' SANITIZE='$(ASAN) -fsanitize=fuzzer-no-link'
	@printf '%s\n' $(FUZZ) | CUVET_BUILD=$(abspath $(BUILD)) xargs -P $(JOBS) -I NAME \
		sh tests/fuzz/run.sh $(BUILD)/fuzz $(FUZZ_SECONDS) NAME $(FUZZ_FLAGS)

# make conformance [ONLY=expression for pytest -k]
conformance:
	@$(DEPS) install build test conformance
	@$(SUBMAKE) all
	$(PYTEST) tests/conformance $(if $(ONLY),-k '$(ONLY)')

bench:
	@$(DEPS) install build test conformance
	@$(SUBMAKE) all
	CUVET_BUILD=$(abspath $(BUILD)) $(PYTHON) -m tests.bench $(ONLY)

# Sources under fixtures/ are recorded with the binaries that were built from them, but are formatted all the same.
C_FILES    = $(shell find formats rules scanner tests fixtures -name '*.[ch]')
TIDY_FILES = $(filter-out fixtures/% %.h,$(C_FILES))

# How far the static analyzer follows one function. Its own default, 225000, takes several times as long.
ANALYZER_NODES ?= 30000

lint:
	@$(DEPS) install build test lint
	@$(SUBMAKE) lint-c lint-other

lint-c: $(TIDY_FILES:%.c=$(BUILD)/tidy/%.ok)
	@clang-format --dry-run -Werror $(C_FILES)
	sh tests/conventions.sh

$(BUILD)/tidy/%.ok: %.c .clang-tidy | $(TABLES) $(ASSETS)
	@mkdir -p $(@D)
	@$(CC) $(CV_CPPFLAGS) $(CV_CFLAGS) -Werror -fsyntax-only -MMD -MP -MT $@ -MF $(@:.ok=.d) $<
	@clang-tidy --quiet $< -- $(CV_CPPFLAGS) -std=gnu11 -Xclang -analyzer-config -Xclang max-nodes=$(ANALYZER_NODES) \
		> $@.log 2>&1 || { cat $@.log; exit 1; }
	@touch $@

lint-other:
	$(PYTHON) -m flake8
	find rules scanner fixtures -name '*.py' | xargs -r $(PYTHON) -m mypy --strict --cache-dir $(BUILD)/mypy
	find .ci rules scanner tests fixtures -name '*.sh' -o -path .ci/run | xargs shellcheck

format:
	@clang-format -i $(C_FILES)

-include $(wildcard $(BUILD)/obj/tests/*/*.d) $(shell find $(BUILD)/tidy -name '*.d' 2>/dev/null)
