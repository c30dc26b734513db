// Sweep looks for indexing on which the library is slow. It times seeded random
// cases against the plain Go loop, checks that the answers are equal, and lists
// the worst ratios first.
//
//	go run ./bench/sweep -seed 7 -cases 300
//	go run ./bench/sweep -seed 7 -case 123 -cpuprofile cpu.prof
//
// A case reads as: verb, element type and buffer shape, the transposition and
// slice that lay the array out, the index, and the selection's shape. It is
// decided by -seed, its number, -min and -max.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"regexp"
	"runtime/pprof"
	"time"

	"github.com/ndkernel/ndkernel/bench/internal/timing"
)

var (
	seed    = flag.Uint64("seed", 1, "chooses the cases")
	cases   = flag.Int("cases", 300, "how many to run")
	only    = flag.Int("case", -1, "run only the case of this `number`, for longer")
	pattern = flag.String("run", "", "draw only cases whose descriptions match this `regexp`")
	minSize = flag.Int("min", 16, "the least elements in an array, roughly")
	maxSize = flag.Int("max", 1<<22, "the most elements in an array, roughly")
	turn    = flag.Duration("turn", 2*time.Millisecond, "the length of each contestant's turns")
	worst   = flag.Int("worst", 25, "how many cases to list")
	profile = flag.String("cpuprofile", "", "with -case, profile the library's side into this `file`")
)

func main() {
	flag.Parse()
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "sweep:", err)
		os.Exit(1)
	}
}

func run() error {
	timing.WarnIfBusy()
	re, err := regexp.Compile(*pattern)
	switch {
	case err != nil:
		return err
	case *minSize < 4 || *maxSize < *minSize || *maxSize > 1<<26:
		return errors.New("need 4 <= -min <= -max <= 67108864")
	case *only >= 0:
		return runOne(draw(*seed, *only, *minSize, *maxSize))
	case *profile != "":
		return errors.New("-cpuprofile needs -case")
	}
	const drawsPerCase = 1000 // bounds the search for a pattern that is rarely met
	var done []trial
	var failures []error
	for number := 0; len(done)+len(failures) < *cases && number/drawsPerCase < *cases; number++ {
		if t := draw(*seed, number, *minSize, *maxSize); re.MatchString(t.String()) {
			if _, err := t.run(*turn); err != nil {
				failures = append(failures, err)
			} else {
				done = append(done, t)
			}
		}
	}
	if len(done)+len(failures) == 0 {
		return fmt.Errorf("no case was drawn that matches %q", *pattern)
	}
	printReport(done, *worst)
	return errors.Join(failures...)
}

func runOne(t trial) error {
	job, err := t.run(15 * *turn)
	if err != nil {
		return err
	}
	printTrials([]trial{t})
	if *profile == "" {
		return nil
	}
	f, err := os.Create(*profile)
	if err != nil {
		return err
	}
	if err = pprof.StartCPUProfile(f); err == nil {
		timing.Repeat(job.Ours[t.mode], 2*time.Second)
		pprof.StopCPUProfile()
	}
	return errors.Join(err, f.Close())
}
