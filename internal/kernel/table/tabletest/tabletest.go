// Package tabletest lets tests vary the table of leaves, and see which leaves ran.
// Its settings are global, so nothing else may use the library while they change.
package tabletest

import (
	"hash/fnv"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/ndkernel/ndkernel/internal/kernel/isa"
	"github.com/ndkernel/ndkernel/internal/kernel/table"
)

// EachTier runs f on each available tier, starting with the Go twins.
func EachTier(f func(tier isa.Tier)) {
	for _, tier := range isa.Available() {
		func() {
			defer isa.Force(tier)()
			f(tier)
		}()
	}
}

// Sparse takes about half of the leaves out of the table, chosen by seed, until restore is called.
func Sparse(seed uint64) (restore func()) {
	old := table.Hooks.Absent
	table.Hooks.Absent = func(name string) bool {
		h := fnv.New64a()
		h.Write([]byte(name))
		return rand.NewPCG(seed, h.Sum64()).Uint64()&1 != 0
	}
	return func() { table.Hooks.Absent = old }
}

// ExpectAll makes t fail if it ends before every leaf of an available tier has run. It expects the
// routines that the assembly files in dir define, so one that is missing from the table fails too.
func ExpectAll(t testing.TB, dir string) {
	t.Helper()
	var ran sync.Map
	old, want := table.Hooks.Ran, defined(t, dir)
	table.Hooks.Ran = func(name string) {
		if _, seen := ran.Load(name); !seen {
			ran.Store(name, true)
		}
	}
	t.Cleanup(func() {
		table.Hooks.Ran = old
		var missed []string
		for _, name := range want {
			if _, seen := ran.Load(name); !seen {
				missed = append(missed, name)
			}
		}
		if len(missed) > 0 && !t.Failed() {
			t.Errorf("%d of %d leaves were never compared: %v", len(missed), len(want), missed)
		}
	})
}

// defined lists the routines of the available tiers in the assembly files of dir.
func defined(t testing.TB, dir string) (names []string) {
	t.Helper()
	if len(isa.Available()) == 1 {
		return nil
	}
	if _, err := os.Stat(filepath.Join(dir, "leaves_other.go")); err != nil {
		t.Fatalf("%s is not a package with leaves: %v", dir, err)
	}
	text, err := os.ReadFile(filepath.Join(dir, "leaves_"+runtime.GOARCH+".s"))
	if err != nil && !os.IsNotExist(err) { // a package need not have leaves for every architecture
		t.Fatal(err)
	}
	for _, match := range regexp.MustCompile(`(?m)^TEXT ·(\w+)\(SB\)`).FindAllSubmatch(text, -1) {
		for _, tier := range isa.Available() {
			if name := string(match[1]); strings.HasSuffix(name, strings.ToUpper(tier.String())) {
				names = append(names, name)
			}
		}
	}
	return names
}
