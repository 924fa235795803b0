// C++ names, base classes, and a function with a cold part.
#include <stdexcept>

#define KEPT __attribute__((noinline))
#define USE(value) __asm__ volatile("nop" : : "r"(value) : "memory")

namespace shop
{
int stock = 12;

struct Named {
	long id = 7;
};
struct Priced {
	int price = 250;
};
struct Shared {
	int owners = 3;
};

class Cart : public Named, public Priced, public virtual Shared
{
      public:
	int add(int count, const int &discount);
	int add(const char *name);

      private:
	int items = 4;
};

KEPT int Cart::add(int count, const int &discount)
{
	if (count < 0)
		throw std::invalid_argument("count");
	USE(count); // line: method
	items += count;
	return items - discount;
}

KEPT int Cart::add(const char *name)
{
	USE(name);
	return items;
}

template <typename T> KEPT T larger(T a, T b)
{
	USE(a);
	return a > b ? a : b;
}
} // namespace shop

namespace
{
KEPT int local(int value)
{
	USE(value);
	return value;
}
} // namespace

int stock = 99;

int main(int argc, char **argv)
{
	shop::Cart cart;
	USE(cart.add(argc + 1, argc + 9));
	USE(cart.add("pear"));
	USE(shop::larger(argc, argc + 1) + shop::larger<long>(argc + 2, argc + 3));
	USE(local(argc + 30));
	return 0;
}
