// Compare times the library against Python and plain Go, on the same inputs, and checks
// that their answers agree. It prints the Markdown tables of docs/performance.md.
//
//	go run ./bench/compare -python PYTHON -jax PYTHON -specialists PYTHON
//	go run ./bench/compare -python PYTHON -set 'single calls' -time 300ms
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
	"slices"
	"strings"
	"time"

	"github.com/ndkernel/ndkernel/bench/internal/peer"
	"github.com/ndkernel/ndkernel/bench/internal/timing"
	"github.com/ndkernel/ndkernel/bench/internal/work"
)

var (
	python      = flag.String("python", "python3", "a Python with NumPy, PyTorch and Pillow")
	jax         = flag.String("jax", "", "a Python with JAX, to race it too")
	specialists = flag.String("specialists", "", "a Python with OpenCV, Polars, pyarrow, Numba and ONNX Runtime, to race them too")
	setList     = flag.String("set", "", "the `sets` of rows, with commas between: "+strings.Join(work.SetNames(), ",")+" or all (default "+usualSets+", or all with -run)")
	tables      = flag.String("tables", "all", "the `sets` that get a table of their rows' times")
	pattern     = flag.String("run", "", "run only the rows whose names match this `regexp`")
	budget      = flag.Duration("time", 0, "time to spend racing each row (default 1s, or 200ms with -go-only)")
	goOnly      = flag.Bool("go-only", false, "race only the library and plain Go")
	tiers       = flag.String("tiers", "", "also time the library on these lower CPU `tiers`, such as avx2,go, for the means")
	verbose     = flag.Bool("v", false, "list every spelling that the peers tried")
	profile     = flag.String("cpuprofile", "", "in place of a race, profile the library reusing memory into this `file`")
)

const usualSets = "pipelines,jobs"

func main() {
	flag.Parse()
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "compare:", err)
		os.Exit(1)
	}
}

func run() error {
	if *setList == "" {
		if *setList = usualSets; *pattern != "" {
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
	var outcomes []outcome
	var failures []error
	for _, set := range sets {
		o := outcome{set: set.Name}
		for _, row := range set.Rows {
			progress(row.Name)
			switch res, err := r.race(row); {
			case errors.As(err, new(wrongAnswer)): // the other rows are still worth their figures
				failures = append(failures, fmt.Errorf("%s: %w", row.Name, err))
			case err != nil:
				return fmt.Errorf("%s: %w", row.Name, err)
			default:
				o.results = append(o.results, res)
			}
		}
		progress("")
		outcomes = append(outcomes, o)
		if *tables == "all" || listed(*tables, set.Name) {
			fmt.Printf("## %s\n\n%s\n", set.Name, o.times())
		}
	}
	fmt.Printf("## Means\n\n%s\n## Where we lose\n\n%s\n%s\n", means(outcomes, lowerTiers()), losses(outcomes), r.setting())
	return errors.Join(failures...)
}

// listed reports whether a flag's list, with commas, has a name.
func listed(list, name string) bool { return slices.Contains(strings.Split(list, ","), name) }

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
