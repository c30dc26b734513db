package proptest

import (
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/leanovate/gopter"
	"github.com/leanovate/gopter/prop"
)

// The naive references make much garbage and keep little, so at Go's usual pace collections take
// a fifth of the suite's time. The tests that need collections to happen ask for them.
func init() { debug.SetGCPercent(400) }

// Check has gopter draw n values, scaled by Rounds, and shrink the first on which check fails.
func Check[V any](t *testing.T, n int, draw gopter.Gen, check func(V) error) {
	t.Helper()
	parameters := gopter.DefaultTestParametersWithSeed(int64(SeedFor(t)))
	parameters.MinSuccessfulTests = Rounds(n)
	properties := gopter.NewProperties(parameters)
	properties.Property("equals the reference", prop.ForAll(func(v V) string {
		if err := check(v); err != nil {
			return err.Error()
		}
		return ""
	}, draw))
	var report strings.Builder
	if !properties.Run(gopter.NewFormatedReporter(false, 1000, &report)) {
		t.Error(report.String())
	}
}

// origin is all that a case is made from.
type origin struct {
	Property, Size int
	Seed           uint64
}

// ForAll runs n random cases, scaled by Rounds, on the properties in turn. These are
// usually one generic function for several types. A failing case is tried again at smaller sizes.
func ForAll(t *testing.T, n int, properties ...func(*Case)) {
	t.Helper()
	forAll(t, n, properties)
}

// ForReals is ForAll, and also fails unless operands of each of Reals were drawn.
func ForReals(t *testing.T, n int, properties ...func(*Case)) {
	t.Helper()
	drawn := forAll(t, n, properties)
	for _, f := range Reals {
		if !drawn[f.Name] && !t.Failed() {
			t.Errorf("no case had an operand of type %s", f.Name)
		}
	}
}

func forAll(t *testing.T, n int, properties []func(*Case)) (drawn map[string]bool) {
	t.Helper()
	if Rounds(n) < len(properties) { // under -short too, each must have its turn
		n = 10 * len(properties)
	}
	drawn, arena, round := map[string]bool{}, &Arena{T: t}, -1
	Check(t, n, func(p *gopter.GenParameters) *gopter.GenResult {
		round++
		r := NewDice(p.NextUint64())
		// Most cases are small. A few cross the bounds on tiles, and on the work of one call of a leaf.
		size := OneOf(r, 40, 300, 300, 1500, 6000)
		if round%97 == 96 {
			size = 90_000
		}
		return gopter.NewGenResult(origin{round % len(properties), size, r.Uint64()}, shrink)
	}, func(o origin) error {
		c := newCase(arena, o.Seed, o.Size)
		c.drawn = drawn
		return c.run(properties[o.Property])
	})
	return drawn
}

// shrink offers cases of the same property at smaller sizes, with a few seeds for each.
func shrink(value any) gopter.Shrink {
	var smaller []origin
	for o := value.(origin); o.Size > 1; {
		o.Size /= 2
		for i := range uint64(8) {
			smaller = append(smaller, origin{o.Property, o.Size, o.Seed + i})
		}
	}
	slices.Reverse(smaller)
	return func() (next any, ok bool) {
		if ok = len(smaller) > 0; ok {
			next, smaller = smaller[0], smaller[1:]
		}
		return next, ok
	}
}

// Each runs a property on each of a list of inputs, for cases that are chosen and not drawn.
func Each[V any](t *testing.T, inputs []V, property func(*Case, V)) {
	t.Helper()
	arena := &Arena{T: t}
	for i, v := range inputs {
		if err := newCase(arena, SeedFor(t)+uint64(i), 300).run(func(c *Case) { property(c, v) }); err != nil {
			t.Fatalf("input %d: %v", i, err)
		}
	}
}

// Once runs a property on one case.
func Once(t *testing.T, property func(*Case)) {
	t.Helper()
	Each(t, []int{0}, func(c *Case, _ int) { property(c) })
}
