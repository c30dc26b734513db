package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/ndkernel/ndkernel/bench/internal/spec"
	"github.com/ndkernel/ndkernel/bench/internal/timing"
)

// printReport lists the worst cases that the floor applies to, a few of the
// worst below its size, and the means.
func printReport(trials []trial, worst int) {
	slices.SortFunc(trials, func(x, y trial) int { return cmp.Compare(x.ratio(), y.ratio()) })
	bySize := groupBy(trials, func(t *trial) bool { return t.hasFloor() })
	large, small := bySize[true], bySize[false]
	fmt.Printf("From %d elements up:\n", floorFrom)
	printTrials(large[:max(0, min(worst, len(large)))])
	fmt.Println("\nSmaller:")
	printTrials(small[:max(0, min(worst/3, len(small)))])

	fmt.Printf("\nGeometric mean: %s× the loop over %d cases; %s× over the %d smaller.\n", mean(trials), len(trials), mean(small), len(small))
	fmt.Printf("From %d elements up: %s× over %d cases, of which %d are under %g×.\n", floorFrom,
		mean(large), len(large), len(groupBy(large, (*trial).underFloor)[true]), floor)
	for _, key := range []func(*trial) string{
		func(t *trial) string { return string(t.Family) },
		(*trial).verb,
		func(t *trial) string { return fmt.Sprintf("%2d-byte", t.Type.Width()) },
	} {
		groups := groupBy(large, key)
		for _, name := range slices.Sorted(maps.Keys(groups)) {
			fmt.Printf("  %s %s×", name, mean(groups[name]))
		}
		fmt.Println()
	}
}

func printTrials(trials []trial) {
	const line = "%6v %9s %9s %6v  %s\n"
	fmt.Printf(line, "× loop", "ours µs", "loop µs", "case", "work")
	for _, t := range trials {
		fmt.Printf(line, timing.Figure(t.ratio()), timing.Micros(t.ours), timing.Micros(t.loop), t.number, t.String()+" -> "+spec.Tuple(t.result))
	}
}

func groupBy[K comparable](trials []trial, key func(*trial) K) map[K][]trial {
	groups := map[K][]trial{}
	for _, t := range trials {
		groups[key(&t)] = append(groups[key(&t)], t)
	}
	return groups
}

func mean(trials []trial) string {
	var ratios []float64
	for _, t := range trials {
		ratios = append(ratios, t.ratio())
	}
	return timing.Figure(timing.GeoMean(ratios))
}
