# A thin front for CMake. Each target installs the packages it lacks; NO_INSTALL=1 turns that off.
BUILD ?= build
CMAKE_FLAGS ?=
PYTEST_FLAGS ?= -n auto
# The distribution's pytest belongs to its own Python, which may not be the first on PATH.
PYTHON ?= /usr/bin/python3

.PHONY: all demo bench unit-tests test test-guest lint format clean
.NOTPARALLEL:

all: $(BUILD)/build.ninja
	@cmake --build $(BUILD)

$(BUILD)/build.ninja:
	@scripts/install-packages build
	cmake -S . -B $(BUILD) -G Ninja $(CMAKE_FLAGS)

unit-tests: $(BUILD)/build.ninja
	@scripts/install-packages test
	@grep -q '^HOTLINE_TESTS:BOOL=ON' $(BUILD)/CMakeCache.txt || cmake -B $(BUILD) -DHOTLINE_TESTS=ON
	@cmake --build $(BUILD) --target hotline libraries unit_tests

test: unit-tests
	HOTLINE_BUILD=$(BUILD) $(PYTHON) -m pytest $(PYTEST_FLAGS)

test-guest: all
	@scripts/install-packages test guest
	@scripts/fetch-guest $(BUILD)/guest
	HOTLINE_BUILD=$(BUILD) $(PYTHON) -m pytest tests/guest/kernel_checks.py

demo: all
	@scripts/install-packages demo
	@scripts/demo $(BUILD)

bench: all
	@scripts/install-packages bench
	@scripts/install-extras
	$(PYTHON) bench/run.py --build $(BUILD) $(BENCH_FLAGS)

lint: unit-tests
	@scripts/install-packages lint
	scripts/lint $(BUILD) $(FILES)

format:
	git ls-files -co --exclude-standard '*.[ch]' | xargs clang-format -i

clean:
	rm -rf $(BUILD)
