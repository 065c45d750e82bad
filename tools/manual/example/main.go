// Example prints the shell examples of the manual that match a name, for a step of CI to run:
//
//	go run ./tools/manual/example install/from-an-archive
package main

import (
	"fmt"
	"os"

	"tasks/tools/manual/pages"
)

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: example PAGE/HEADING")
		os.Exit(2)
	}
	blocks, err := pages.Find(os.Args[1])
	if err != nil {
		fmt.Fprintln(os.Stderr, "example:", err)
		os.Exit(1)
	}
	for _, block := range blocks {
		if block.Language == "sh" {
			fmt.Print(block.Text)
		}
	}
}
