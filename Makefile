# A thin front for CMake. Each target installs the packages it lacks; NO_INSTALL=1 turns that off.
BUILD ?= build
FUZZ_BUILD ?= build/libfuzzer
CMAKE_FLAGS ?=
PYTEST_FLAGS ?= -n auto
# The distribution's pytest belongs to its own Python, which may not be the first on PATH.
PYTHON ?= /usr/bin/python3

.PHONY: all demo bench unit-tests test test-guest fuzz lint format clean
.NOTPARALLEL:

all: $(BUILD)/build.ninja
	@cmake --build $(BUILD)

$(BUILD)/build.ninja:
	@scripts/install-packages build
	cmake -S . -B $(BUILD) -G Ninja $(CMAKE_FLAGS)

unit-tests: $(BUILD)/build.ninja
	@scripts/install-packages test
	@grep -q '^HOTLINE_TESTS:BOOL=ON' $(BUILD)/CMakeCache.txt || cmake -B $(BUILD) -DHOTLINE_TESTS=ON
	@cmake --build $(BUILD) --target hotline libraries unit_tests fuzz_targets

test: unit-tests
	HOTLINE_BUILD=$(BUILD) $(PYTHON) -m pytest $(PYTEST_FLAGS)

test-guest: all
	@scripts/install-packages test guest
	@scripts/fetch-guest $(BUILD)/guest
	HOTLINE_BUILD=$(BUILD) $(PYTHON) -m pytest tests/guest/kernel_checks.py

# libFuzzer needs a tree of its own. The tests that make the seeds run the program of this one.
fuzz: all
	@scripts/install-packages test fuzz
	@scripts/install-extras
	cmake -S . -B $(FUZZ_BUILD) -G Ninja -DCMAKE_C_COMPILER=clang -DHOTLINE_FUZZ=ON \
		-DHOTLINE_SANITIZE=address,undefined
	@cmake --build $(FUZZ_BUILD) --target fuzz_targets
	HOTLINE_BUILD=$(BUILD) $(PYTHON) fuzz/seeds.py $(FUZZ_BUILD)/seeds
	$(PYTHON) fuzz/run.py --build $(FUZZ_BUILD) $(FUZZ_FLAGS)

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
