// Manual writes docs/reference.md and the man page from the definitions of the commands.
// Run it at the top of the checkout:
//
//	go run ./tools/manual
package main

import (
	"fmt"
	"os"

	"tasks/commands"
)

const (
	regenerate    = "go run ./tools/manual"
	referencePath = "docs/reference.md"
)

func main() {
	for path, text := range files() {
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			fmt.Fprintln(os.Stderr, "manual:", err)
			os.Exit(1)
		}
	}
}

func files() map[string]string {
	pages := commands.Definition().Manual()
	return map[string]string{referencePath: markdown(pages), "docs/tasks.1": roff(pages)}
}
