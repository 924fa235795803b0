// Rust's names: a module, a method and a trait's method.
use std::hint::black_box;

mod shapes {
    pub struct Square {
        pub side: i64,
        pub corner: (u32, u32),
    }

    pub trait Area {
        fn area(&self) -> i64;
    }

    impl Square {
        #[inline(never)]
        pub fn grow(&mut self, by: i64) {
            self.side += by;
        }
    }

    impl Area for Square {
        #[inline(never)]
        fn area(&self) -> i64 {
            self.side * self.side
        }
    }
}

fn main() {
    let mut square = shapes::Square { side: 3, corner: (8, 9) };
    square.grow(black_box(-5));
    black_box(shapes::Area::area(&square));
    black_box(square.corner);
}
