//! The known stack main > top > mid > leaf.
use std::hint::black_box;

#[inline(never)]
fn leaf() -> u64 {
    (0..black_box(100_000_000u64)).fold(1, |value: u64, i| black_box(value.wrapping_mul(31) ^ i))
}

#[inline(never)]
fn mid() -> u64 {
    black_box(leaf()) + 1
}

#[inline(never)]
fn top() -> u64 {
    black_box(mid()) + 2
}

fn main() {
    black_box(top());
}
