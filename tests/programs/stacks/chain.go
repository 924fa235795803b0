// main.main > main.mid > main.leaf, and the same from a goroutine.
package main

var sink uint64

//go:noinline
func leaf(value uint64) uint64 {
	for i := 0; i < 40000000; i++ {
		value = value*31 + 7
	}
	return value
}

//go:noinline
func mid() {
	sink += leaf(sink)
}

//go:noinline
func worker(done chan bool) {
	mid()
	done <- true
}

func main() {
	mid()
	done := make(chan bool)
	go worker(done)
	<-done
}
