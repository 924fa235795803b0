// Something for a compiler to chew on.
#include <algorithm>
#include <iostream>
#include <map>
#include <string>
#include <unordered_set>
#include <vector>

int main()
{
	std::map<std::string, std::unordered_set<int>> places;
	int place = 0;
	for (std::string word; std::cin >> word;)
		places[word].insert(place++);
	std::vector<std::pair<std::size_t, std::string>> counts;
	for (const auto &[word, where] : places)
		counts.emplace_back(where.size(), word);
	std::stable_sort(counts.rbegin(), counts.rend());
	for (const auto &[count, word] : counts)
		std::cout << count << ' ' << word << '\n';
}
