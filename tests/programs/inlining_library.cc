// The standard library's templates, which the compiler inlines many levels deep.
#include <algorithm>
#include <map>
#include <vector>

int main(int argc, char **argv)
{
	std::vector<char *> words(argv, argv + argc);
	std::sort(words.begin(), words.end(), [](const char *a, const char *b) { return *a < *b; });
	std::map<char, int> counts;
	for (const char *word : words)
		counts[*word]++;
	return counts.rbegin()->second;
}
