// Compare times the library against NumPy, PyTorch, gorgonia.org/tensor and
// the plain Go loop, on the same inputs, and checks that their answers agree.
//
//	go run ./bench/compare -python /path/to/python
//	go run ./bench/compare -go-only -set other -run 'mask|gather'
//
// The contestants of a row take turns for several rounds, and each keeps its
// best turn's mean. Each peer first tries all its spellings (see peer.py), and
// races the fastest that allocates and the fastest that does not.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"time"

	"github.com/ndkernel/ndkernel/bench/internal/spec"
	"github.com/ndkernel/ndkernel/bench/internal/timing"
)

var (
	python   = flag.String("python", "python3", "a Python with NumPy and PyTorch")
	set      = flag.String("set", "main", "the rows: main, other (the same kinds in other shapes) or all")
	pattern  = flag.String("run", "", "run only the rows whose names match this `regexp`")
	budget   = flag.Duration("time", 0, "time to spend racing each row (default 3s, or 240ms with -quick or -go-only)")
	quick    = flag.Bool("quick", false, "take less time, and leave out gorgonia")
	goOnly   = flag.Bool("go-only", false, "race only the library, the loop and the copy")
	gorgonia = flag.Bool("gorgonia", true, "build and race the nested module bench/gorgonia")
	verbose  = flag.Bool("v", false, "list every spelling that the peers tried")
	markdown = flag.String("markdown", "", "also write the tables as Markdown to this `file`")
	svg      = flag.String("svg", "", "also draw the ratios in this `file`")
)

func main() {
	flag.Parse()
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "compare:", err)
		os.Exit(1)
	}
}

func run() error {
	rows, err := spec.Rows(*set, *pattern)
	if err != nil {
		return err
	}
	r := referee{budget: 3 * time.Second, rounds: 15}
	if *quick || *goOnly {
		r.budget, r.rounds = 240*time.Millisecond, 6
	}
	if *budget > 0 {
		r.budget, r.rounds = *budget, min(25, 4+int(*budget/(100*time.Millisecond)))
	}
	timing.WarnIfBusy()
	defer r.close()
	if !*goOnly {
		if err := r.startPeers(*python, *gorgonia && !*quick); err != nil {
			return err
		}
	}
	rep := report{setting: r.setting()}
	for _, row := range rows {
		progress(row.Name)
		results, err := r.race(row)
		if err != nil {
			return fmt.Errorf("%s: %w", row.Name, err)
		}
		for mode, res := range results {
			rep.results[mode] = append(rep.results[mode], res)
		}
	}
	progress("")
	fmt.Print(rep.text(plainTable))
	return errors.Join(save(*markdown, rep.text(markdownTable)), save(*svg, rep.chart()))
}

// progress shows the current row on a terminal.
func progress(name string) {
	if info, err := os.Stderr.Stat(); err == nil && info.Mode()&os.ModeCharDevice != 0 && !*verbose {
		fmt.Fprintf(os.Stderr, "\r%-24s\r", name)
	}
}

func save(path, text string) error {
	if path == "" {
		return nil
	}
	return os.WriteFile(path, []byte(text), 0o666)
}
