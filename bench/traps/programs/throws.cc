// An exception starts in the cold part of a method and leaves `risky`. main() catches it.
#include <cstdio>

#include "spin.h"

namespace shop
{
struct Till {
	int take(int count);
	int held = 0;
};

NOINLINE int Till::take(int count)
{
	if (count > held)
		throw count;
	return held -= count;
}
} // namespace shop

shop::Till till;

extern "C" NOINLINE int risky(int count)
{
	return till.take(count) + 1;
}

int main(int argc, char **)
{
	try {
		return risky(argc + 1);
	} catch (int) {
		std::puts("unharmed");
	}
	return 0;
}
