// Compare times the library against NumPy, PyTorch, specialists and the plain
// Go loop, on the same inputs, and checks that their answers agree. It prints
// a Markdown table for each set of rows, and then the means.
//
//	go run ./bench/compare -python /path/to/python
//	go run ./bench/compare -set specialists -python PYTHON -specialists PYTHON
//	go run ./bench/compare -go-only -run 'mask|gather' -cpuprofile cpu.prof
//
// The contestants of a row take turns for several rounds, and each keeps its
// best turn's mean. Each peer first tries all its spellings, and races the
// fastest that allocates and the fastest that does not. Package
// bench/internal/work defines the rows.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"runtime/pprof"
	"strings"
	"time"

	"github.com/ndkernel/ndkernel/bench/internal/peer"
	"github.com/ndkernel/ndkernel/bench/internal/timing"
	"github.com/ndkernel/ndkernel/bench/internal/work"
)

var (
	python       = flag.String("python", "python3", "a Python with NumPy and PyTorch")
	specialists  = flag.String("specialists", "", "a Python with OpenCV, Polars, pyarrow, Numba and ONNX Runtime, to race them too")
	setList      = flag.String("set", "", "the `sets` of rows, with commas between: "+strings.Join(work.SetNames(), ",")+" or all (default main,jobs, or all with -run)")
	pattern      = flag.String("run", "", "run only the rows whose names match this `regexp`")
	budget       = flag.Duration("time", 0, "time to spend racing each row (default 1s, or 200ms with -go-only)")
	goOnly       = flag.Bool("go-only", false, "race only the library, the loop and the copy")
	withTiers    = flag.Bool("tiers", false, "also time the library on each lower CPU tier, for the means")
	withGorgonia = flag.Bool("gorgonia", false, "also build and race the nested module bench/gorgonia")
	verbose      = flag.Bool("v", false, "list every spelling that the peers tried")
	svg          = flag.String("svg", "", "also draw the ratios of the first set in this `file`")
	profile      = flag.String("cpuprofile", "", "in place of a race, profile the library reusing memory into this `file`")
)

func main() {
	flag.Parse()
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "compare:", err)
		os.Exit(1)
	}
}

func run() error {
	if *setList == "" {
		if *setList = "main,jobs"; *pattern != "" {
			*setList = "all"
		}
	}
	sets, err := work.Sets(*setList, *pattern)
	if err != nil {
		return err
	}
	if *budget <= 0 {
		if *budget = time.Second; *goOnly {
			*budget = 200 * time.Millisecond
		}
	}
	if *profile != "" {
		return profileRows(sets)
	}
	r := referee{budget: *budget, rounds: min(25, 4+int(*budget/(200*time.Millisecond))), peers: map[rival]*peer.Process{}}
	defer r.close()
	timing.WarnIfBusy()
	var rep report
	var failures []error
	for _, set := range sets {
		t := table{name: set.Name}
		for _, row := range set.Rows {
			progress(row.Name)
			results, err := r.race(row)
			if errors.As(err, new(wrongAnswer)) { // the other rows are still worth their figures
				failures = append(failures, fmt.Errorf("%s: %w", row.Name, err))
			} else if err != nil {
				return fmt.Errorf("%s: %w", row.Name, err)
			}
			for mode, res := range results {
				t.results[mode] = append(t.results[mode], res)
			}
		}
		if progress(""); t.results[work.Reuse] != nil {
			fmt.Println(t.text())
			rep.tables = append(rep.tables, t)
		}
	}
	fmt.Print(rep.means(), "\n", r.setting(), "\n", legend)
	if *svg != "" && rep.tables != nil {
		failures = append(failures, os.WriteFile(*svg, []byte(rep.chart()), 0o666))
	}
	return errors.Join(failures...)
}

// profileRows profiles each row for the budget.
func profileRows(sets []work.Set) error {
	var calls []func()
	for _, set := range sets {
		for _, row := range set.Rows {
			job, _, err := checkedJob(row)
			if err != nil {
				return fmt.Errorf("%s: %w", row.Name, err)
			}
			defer job.Close()
			calls = append(calls, job.Ours[work.Reuse])
		}
	}
	f, err := os.Create(*profile)
	if err != nil {
		return err
	}
	if err = pprof.StartCPUProfile(f); err == nil {
		for _, call := range calls {
			timing.Repeat(call, *budget)
		}
		pprof.StopCPUProfile()
	}
	return errors.Join(err, f.Close())
}

// progress shows the current row on a terminal.
func progress(name string) {
	if info, err := os.Stderr.Stat(); err == nil && info.Mode()&os.ModeCharDevice != 0 && !*verbose {
		fmt.Fprintf(os.Stderr, "\r%-32s\r", name)
	}
}
