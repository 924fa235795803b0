# A thin front for CMake. Each target installs the packages it lacks; NO_INSTALL=1 turns that off.
BUILD ?= build
FUZZ_BUILD ?= build/libfuzzer
CMAKE_FLAGS ?=
PREFIX ?= /usr/local
CROSS ?= arm64 armhf i386
PYTEST_FLAGS ?= -n auto
# The distribution's pytest belongs to its own Python, which may not be the first on PATH.
PYTHON ?= /usr/bin/python3

.PHONY: all install package test-package test-cross test-release
.PHONY: demo bench traps unit-tests test test-guest fuzz lint format clean
.NOTPARALLEL:

all: $(BUILD)/build.ninja
	@cmake --build $(BUILD)

$(BUILD)/build.ninja:
	@scripts/install-packages build
	cmake -S . -B $(BUILD) -G Ninja $(CMAKE_FLAGS)

install: all
	DESTDIR='$(DESTDIR)' cmake --install $(BUILD) --prefix '$(PREFIX)'

package:
	@scripts/install-packages build package
	@scripts/make-deb $(BUILD) $(CMAKE_FLAGS)

unit-tests: $(BUILD)/build.ninja
	@scripts/install-packages test
	@grep -q '^HOTLINE_TESTS:BOOL=ON' $(BUILD)/CMakeCache.txt || cmake -B $(BUILD) -DHOTLINE_TESTS=ON
	@cmake --build $(BUILD) --target all unit_tests fuzz_targets

test: unit-tests
	HOTLINE_BUILD=$(BUILD) $(PYTHON) -m pytest $(PYTEST_FLAGS)

.PHONY: test-faults
test-faults: all
	@scripts/install-packages test
	HOTLINE_FAULTS=all HOTLINE_BUILD=$(BUILD) $(PYTHON) -m pytest tests/faults --timeout 0 $(PYTEST_FLAGS)

test-guest: all
	@scripts/install-packages test guest
	@scripts/fetch-guest $(BUILD)/guest
	HOTLINE_BUILD=$(BUILD) $(PYTHON) -m pytest tests/guest/kernel_checks.py

test-package: package
	@scripts/install-packages test
	HOTLINE_BUILD=$(BUILD) $(PYTHON) -m pytest tests/release/package_checks.py

test-cross: all
	@scripts/install-packages test cross
	@for architecture in $(CROSS); do scripts/cross-build $(BUILD)/cross $$architecture $(CROSS_FLAGS) || exit; done
	HOTLINE_BUILD=$(BUILD) HOTLINE_CROSS='$(CROSS)' $(PYTHON) -m pytest $(PYTEST_FLAGS) tests/release/cross_checks.py

test-release: test-package
	@scripts/install-packages release
	HOTLINE_BUILD=$(BUILD) $(PYTHON) -m pytest --exitfirst --reruns 0 --timeout 0 tests/release/fresh_checks.py

# libFuzzer needs a tree of its own. The tests that make the seeds run the program of this one.
fuzz: all
	@scripts/install-packages test fuzz
	@scripts/install-extras
	cmake -S . -B $(FUZZ_BUILD) -G Ninja -DCMAKE_C_COMPILER=clang -DHOTLINE_FUZZ=ON \
		-DHOTLINE_SANITIZE=address,undefined
	@cmake --build $(FUZZ_BUILD) --target fuzz_targets
	HOTLINE_BUILD=$(BUILD) $(PYTHON) fuzz/seeds.py $(FUZZ_BUILD)/seeds
	$(PYTHON) fuzz/campaign.py --build $(FUZZ_BUILD) $(FUZZ_FLAGS)

demo: all
	@scripts/install-packages demo
	@scripts/demo $(BUILD)

bench: all
	@scripts/install-packages bench
	@scripts/install-extras
	$(PYTHON) bench/run.py --build $(BUILD) $(BENCH_FLAGS)

# Without the newer perf, the table has one column fewer.
traps: all
	@scripts/install-packages test traps
	@scripts/install-extras
	-@scripts/fetch-newer-perf $(BUILD)/newer-perf
	PYTHONPATH=bench $(PYTHON) -m traps --build $(BUILD) $(TRAPS_FLAGS)

lint: unit-tests
	@scripts/install-packages lint
	scripts/lint $(BUILD) $(FILES)

format:
	git ls-files -co --exclude-standard '*.[ch]' | xargs clang-format -i

clean:
	rm -rf $(BUILD)
