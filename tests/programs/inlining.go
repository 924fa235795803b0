// main.main > main.work, with main.outer and main.inner inlined in it.
package main

import "os"

var sink int

func inner(x int) { sink = sink*31 + x }

func outer(x int) {
	inner(x)
	inner(x + sink)
}

//go:noinline
func work(rounds int) {
	for i := 0; i < rounds; i++ {
		outer(i)
	}
}

func main() { work(len(os.Args)) }
