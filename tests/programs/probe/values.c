/* Calls functions with known values of every kind that a probe can fetch. The tests find lines by the
 * comments that name them. */

#define KEPT __attribute__((noinline))
/* Makes the compiler hold a value, or all of memory, at this line. */
#define USE(value) __asm__ volatile("nop" : : "r"(value) : "memory")

typedef struct point {
	int x, y;
} point_t;

enum mood { GLUM = -2, GLAD = 5 };

struct record {
	char tag;
	point_t a;
	const volatile point_t *p;
	struct record *next;
	unsigned low : 3, wide : 20;
	int negative : 5;
	unsigned long long huge : 40;
	union {
		unsigned whole;
		struct {
			unsigned short left, right;
		};
	};
	short grid[2][3];
	char name[8];
	const char *text;
	double ratio;
	float share;
	enum mood mood;
	struct __attribute__((packed)) {
		unsigned first : 7, straddling : 30;
	} packed;
};

int counter = 77;
long zeroed[4];
const int limits[] = { 10, 20, 30 };
static unsigned char hidden;

KEPT long scalars(int a, unsigned b, long c, const char *d, signed char e, unsigned short f, long seventh)
{
	USE(&hidden);
	return a + b + c + *d + e + f + seventh;
}

KEPT int members(struct record *r, int *v, char **words)
{
	USE(r);
	return r->a.x + v[2] + **words;
}

KEPT int by_value(point_t point, double real)
{
	USE(point.x);
	USE(point.y);
	USE(&point);
	return point.x + point.y + (int)real;
}

KEPT int locals(int n, int kept)
{
	const int constant = -12;
	point_t corner = { n, n + 1 };
	int total = n * counter;
	USE(&corner);
	USE(&kept);
	USE(total); /* line: all set */
	{
		int n = total + counter;
		USE(n);
		USE(n); /* line: hidden */
	}
	return corner.x + constant;
}

static inline __attribute__((always_inline)) int twice(int value)
{
	USE(value); /* line: inlined */
	return 2 * value;
}

KEPT int inlines(int first, int second)
{
	int sum = twice(first);
	USE(sum);
	return sum + twice(second);
}

KEPT const char *greeting(int index)
{
	USE(index);
	return index ? "farewell" : "welcome";
}

KEPT int negate(int value)
{
	USE(value);
	return -value;
}

int main(int argc, char **argv)
{
	point_t far = { 30, 40 };
	struct record last = { .a = { 5, 6 }, .p = &far };
	struct record record = { 't',
				 { 1, 2 },
				 &far,
				 &last,
				 5,
				 999999,
				 -3,
				 0x123456789aULL,
				 .left = 11,
				 22,
				 .grid = { { 1, 2, 3 }, { 4, 5, -6 } },
				 "inline",
				 "apart",
				 -2.5,
				 0.1f,
				 GLUM,
				 { 99, 1000000007 } };
	int v[] = { 100, 200, 300 };
	char *words[] = { "one", "two" };
	zeroed[2] = argc + 8;
	hidden = (unsigned char)(argc + 199);

	/* Arguments come from argc, which is 1, so that no function is specialised for a constant. */
	USE(scalars(-41 - argc, 3999999999U + argc, -5000000000 * argc, &"hello"[argc - 1], -6 - argc,
		    64999 + argc, 6 + argc));
	USE(members(&record, v, words));
	USE(by_value((point_t){ 7 + argc, -8 - argc }, 0.75 * argc));
	USE(locals(2 + argc, 54 + argc));
	USE(inlines(3 + argc, 8 + argc));
	USE(greeting(argc - 1));
	USE(negate(12 + argc));
	return 0;
}
