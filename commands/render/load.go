package render

import (
	"fmt"
)

// Load is what a running task takes of the machine.
type Load struct {
	Cores  *float64 // nil until it has been measured twice
	Memory int64
}

func (l Load) cpu() cell {
	if l.Cores == nil {
		return cell{}
	}
	return cell{text: fmt.Sprintf("%3.0f%%", *l.Cores*100)}
}

// memory takes four columns, whatever the size.
func (l Load) memory() cell {
	if l.Memory == 0 {
		return cell{}
	}
	size := float64(l.Memory) / 1024
	units := "KMGTP"
	for size >= 999.5 && len(units) > 1 {
		size /= 1024
		units = units[1:]
	}
	if size < 9.95 {
		return cell{text: fmt.Sprintf("%.1f%c", size, units[0])}
	}
	return cell{text: fmt.Sprintf("%3.0f%c", size, units[0])}
}
