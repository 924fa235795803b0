// Inlined calls under namespaces, classes, templates and lambdas, and a function that nothing uses.
#define ALWAYS inline __attribute__((always_inline))
#define NEVER __attribute__((noinline))

volatile int sink;

// Large, so that once discarded its range at address 0 would cover the real code.
void never_called()
{
	sink = 1;
	__asm__ volatile(".fill 20000, 1, 0x90");
	sink = 2;
}

namespace outer
{
namespace inner
{
template <int Step> struct Counter {
	int value;
	ALWAYS void bump()
	{
		value = value * Step + sink;
	}
	ALWAYS void run(int rounds)
	{
		while (rounds--)
			bump();
	}
};

NEVER int work(int rounds)
{
	Counter<7> counter{ rounds };
	auto twice = [&]() NEVER {
		counter.run(rounds);
		if (counter.value == 42)
			__builtin_trap();
		counter.run(rounds + 1);
	};
	twice();
	return counter.value;
}
}
}

int main(int argc, char **)
{
	return outer::inner::work(argc);
}
