"""Comparisons: of a program whose costs are known, and of simulated runs."""

import json
import random

import pytest

from support.exports import record_shares


def diff(box, *words):
    return json.loads(box.hotline("diff", "--json", *words).stdout)


def blamed(result):
    return [row["name"] for row in result["functions"] if row["self"]["significant"]]


def write(box, name, weights):
    (box / name).write_text("".join(f"{stack} {weight}\n" for stack, weight in weights.items()))
    return name


@pytest.fixture(scope="module")
def runs(module_box):
    record_shares(module_box, "perf.data.old", 50, 50, 50)
    record_shares(module_box, "perf.data", 50, 50, 50)
    module_box.compile("rebuilt", "shares.c", flags=("-O1", "-g", "-pthread"))
    record_shares(module_box, "tripled.data", 50, 150, 50, program="rebuilt")
    return module_box


def test_two_runs_of_an_unchanged_program_raise_no_alarm(runs):
    assert "No function changed by more than noise" in runs.hotline("diff", "--fail-above", 0).stdout


def test_tripling_one_function_blames_it_alone(runs):
    result = diff(runs, "perf.data", "tripled.data")
    assert blamed(result) == ["second"]
    rows = {row["name"]: row for row in result["functions"]}
    assert rows["second"]["self"]["change"] == pytest.approx(100e6, rel=0.3)
    assert rows["descend"]["total"]["change"] == pytest.approx(100e6, rel=0.3), "recursion counts once"
    table = runs.hotline("diff", "perf.data", "tripled.data").stdout
    assert table.split("# Changed\n")[1].split("#")[0].split()[-1] == "second"


def test_relative_compares_shares(box):
    before, after = write(box, "a", {"x": 5000, "y": 5000}), write(box, "b", {"x": 15000, "y": 5000})
    assert {
        row["name"]: row["self"]["change"] for row in diff(box, "--relative", before, after)["functions"]
    } == {"x": 0.25, "y": -0.25}
    assert blamed(diff(box, "--relative", before, write(box, "c", {"x": 15000, "y": 15000}))) == []


def test_fail_above(box):
    before, after = write(box, "a", {"x": 1000, "y": 9000}), write(box, "b", {"x": 3000, "y": 9000})
    assert "x grew by 20.0%" in box.hotline("diff", "--fail-above", 19, before, after, status=1).stderr
    box.hotline("diff", "--fail-above", 21, before, after)
    box.hotline("diff", "--fail-above", 0, after, before)


def test_a_filter_that_leaves_nothing_does_not_pass_for_no_change(box):
    before, after = write(box, "a", {"x": 1000}), write(box, "b", {"x": 3000})
    result = box.hotline("diff", "--fail-above", 5, "--symbols", "misspelt", before, after, status=1)
    assert "no samples pass the filters" in result.stderr


def test_growth_from_nothing_has_no_percentage(box):
    before, after = write(box, "a", {"x": 1000}), write(box, "b", {"x": 1000, "y": 3000})
    result = box.hotline("diff", "--fail-above", 5, "--symbols", "y", before, after, status=1)
    assert "y grew, and there were no samples before" in result.stderr


def test_growth_spread_thinly_fails_too(box):
    before, after = (write(box, str(weight), {f"f{n}": weight for n in range(500)}) for weight in (10, 14))
    assert blamed(diff(box, before, after)) == []
    assert (
        "The program grew by 40.0%" in box.hotline("diff", "--fail-above", 30, before, after, status=1).stderr
    )


@pytest.mark.parametrize(
    "old, new, name",
    [
        ("f.isra.0", "f.constprop.3.isra.1", "f"),
        ("f.llvm.123", "f.part.0.cold", "f"),
        ("f.cold", "f.lto_priv.0", "f"),
        ("f(int) [clone .isra.0]", "f(int)", "f(int)"),
        ("_ZN2ns1fEi.isra.0", "_ZN2ns1fEi", "ns::f"),
        ("a::f::h0123456789abcdef", "_ZN1a1f17hfedcba9876543210E.llvm.99", "a::f"),
        ("a[1a2b3c4d5e6f7081]::f", "_RNvCs1234_1a1f", "a::f"),
        ("f@@LIB_1", "f@@LIB_2", "f"),
        ("main.part", "main.part", "main.part"),
    ],
)
def test_names_pair_across_builds(box, old, new, name):
    (row,) = diff(box, write(box, "a", {old: 5}), write(box, "b", {new: 7}))["functions"]
    assert (row["name"], row["self"]["before"], row["self"]["after"]) == (name, 5, 7)


def test_several_runs_measure_the_noise(box):
    def compare(before, after):
        files = [
            [write(box, f"{side}{n}", {"x": weight}) for n, weight in enumerate(weights)]
            for side, weights in (("a", before), ("b", after))
        ]
        return diff(box, *files[0], "vs", *files[1])

    assert blamed(compare([100_000], [104_000])) == []
    assert blamed(compare([100_000, 100_100, 99_900], [104_000, 104_100, 103_900])) == ["x"]
    noisy = compare([9_000_001, 10_000_001, 11_000_001], [11_000_001, 12_000_001, 13_000_001])
    assert blamed(noisy) == [] and noisy["run_noise"] == "measured"
    # Student's t for 4 degrees of freedom at 99% is 4.604, and each side's deviation is a million.
    assert noisy["whole"]["margin"] == pytest.approx(4.604 * 1e6 * (2 / 3) ** 0.5, rel=1e-3)


def test_sampling_noise_alone_rarely_raises_an_alarm(box):
    chance = random.Random(8)

    def sample(name):
        drawn = chance.choices(range(200), [1 / (rank + 1) for rank in range(200)], k=4000)
        return write(box, name, {f"main;f{n}": drawn.count(n) for n in set(drawn)})

    assert sum(bool(blamed(diff(box, "--noise", 0, sample("a"), sample("b")))) for _ in range(30)) <= 1


def test_folded_periods_are_not_taken_for_samples(box):
    before, after = write(box, "a", {"x": 2002002, "y": 5005005}), write(
        box, "b", {"x": 5005005, "y": 4004004}
    )
    assert blamed(diff(box, before, after)) == []


@pytest.mark.parametrize("words", [("script",), ("export", "--format", "pprof")], ids=["script", "pprof"])
def test_waiting_time_survives_an_export(box, words):
    record_shares(box, "perf.data", 5, 5, 5, 50, options=["--off-cpu"])
    (box / "exported").write_bytes(box.hotline(*words, text=False).stdout)
    whole = diff(box, "perf.data", "exported")["whole"]
    assert whole["before"] == whole["after"] >= 50e6


def test_different_events_are_refused(runs):
    assert (
        "measures samples" in runs.hotline("diff", "perf.data", write(runs, "a", {"x": 1}), status=1).stderr
    )


@pytest.mark.parametrize(
    "words", [["a"], ["a", "b", "c"], ["vs", "a"], ["a", "vs"], ["-o", "x.pprof", "a", "b"]]
)
def test_wrong_usage(box, words):
    box.hotline("diff", *words, status=2)
