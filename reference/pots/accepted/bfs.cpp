// Breadth-first search over what the two pots hold.
#include <algorithm>
#include <iostream>
#include <queue>
#include <string>

struct Node {
    int x, y;
    std::string path;
};

const char *NAMES[] = {"FILL(1)", "FILL(2)", "DROP(1)", "DROP(2)", "POUR(1,2)", "POUR(2,1)"};
bool seen[101][101];

int main() {
    int a, b, c;
    std::cin >> a >> b >> c;
    std::queue<Node> queue;
    queue.push({0, 0, ""});
    seen[0][0] = true;
    for (; !queue.empty(); queue.pop()) {
        int x = queue.front().x, y = queue.front().y;
        std::string path = queue.front().path;
        if (x == c || y == c) {
            std::cout << path.size() << '\n';
            for (char step : path) std::cout << NAMES[int(step)] << '\n';
            return 0;
        }
        int right = std::min(x, b - y), left = std::min(y, a - x);
        int next[6][2] = {{a, y}, {x, b}, {0, y}, {x, 0}, {x - right, y + right}, {x + left, y - left}};
        for (int step = 0; step < 6; step++) {
            bool &visited = seen[next[step][0]][next[step][1]];
            if (!visited) queue.push({next[step][0], next[step][1], path + char(step)});
            visited = true;
        }
    }
    std::cout << "impossible\n";
}
