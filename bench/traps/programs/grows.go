// The goroutine's stack grows, and so moves, while main.risky is on it.
package main

import "os"

//go:noinline
func descend(depth int) int {
	if depth == 0 {
		return 0
	}
	return descend(depth-1) + 1
}

//go:noinline
func risky() int { return descend(100000) + 1 }

func main() {
	risky()
	os.Stdout.WriteString("unharmed\n")
}
