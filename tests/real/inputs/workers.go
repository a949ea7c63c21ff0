// Sums in parallel, and tells how the runtime sized itself and where a thread and a child are.
package main

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"runtime"

	// With cgo, this package makes the program a dynamic one.
	_ "os/user"
)

func where(status []byte, err error) {
	if err != nil {
		panic(err)
	}
	fmt.Printf("where %s\n", regexp.MustCompile(`Cpus_allowed_list:\t(.*)`).FindSubmatch(status)[1])
}

func main() {
	workers, sums, total := runtime.GOMAXPROCS(0), make(chan int), 0
	for first := 0; first < workers; first++ {
		go func(first int) {
			sum := 0
			for i := first; i < 1000000; i += workers {
				sum += i
			}
			sums <- sum
		}(first)
	}
	for i := 0; i < workers; i++ {
		total += <-sums
	}
	fmt.Println("sum", total, "workers", workers)
	where(os.ReadFile("/proc/thread-self/status"))
	where(exec.Command("cat", "/proc/self/status").Output())
	os.Exit(4)
}
