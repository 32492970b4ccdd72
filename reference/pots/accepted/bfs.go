// Breadth-first search over what the two pots hold.
package main

import "fmt"

type pots struct{ x, y int }

type node struct {
	pots
	depth int
	path  string
}

var names = []string{"FILL(1)", "FILL(2)", "DROP(1)", "DROP(2)", "POUR(1,2)", "POUR(2,1)"}

func least(a, b int) int {
	if a < b {
		return a
	}
	return b
}

func main() {
	var a, b, c int
	fmt.Scan(&a, &b, &c)
	seen := map[pots]bool{{0, 0}: true}
	for queue := []node{{}}; len(queue) > 0; queue = queue[1:] {
		at := queue[0]
		x, y := at.x, at.y
		if x == c || y == c {
			fmt.Printf("%d\n%s", at.depth, at.path)
			return
		}
		right, left := least(x, b-y), least(y, a-x)
		for step, next := range []pots{{a, y}, {x, b}, {0, y}, {x, 0}, {x - right, y + right}, {x + left, y - left}} {
			if !seen[next] {
				seen[next] = true
				queue = append(queue, node{next, at.depth + 1, at.path + names[step] + "\n"})
			}
		}
	}
	fmt.Println("impossible")
}
