package work

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/ndkernel/ndkernel/bench/internal/spec"
)

// Row is a named Spec.
type Row struct {
	Name string
	spec.Spec
}

// MemoryBound reports whether memory limits the row for every contestant,
// which lowers its floors. A dagger after the name says so.
func (r Row) MemoryBound() bool { return strings.HasSuffix(r.Name, "†") }

// Set is a group of rows that gets a table and a mean of its own.
type Set struct {
	Name string
	Rows []Row
}

var sets = map[string][]Row{}

// addRows adds rows to a set. It returns a value so that it can stand in a declaration.
func addRows(set string, rows []Row) bool {
	sets[set] = append(sets[set], rows...)
	return true
}

// SetNames lists the sets.
func SetNames() []string { return slices.Sorted(maps.Keys(sets)) }

// Sets returns the rows whose names match pattern, of the sets in a list with commas, or of "all".
func Sets(list, pattern string) (chosen []Set, err error) {
	re, err := regexp.Compile(pattern)
	if err != nil {
		return nil, err
	}
	names := strings.Split(list, ",")
	if list == "all" {
		names = SetNames()
	}
	for _, name := range names {
		if sets[name] == nil {
			return nil, fmt.Errorf("no set is called %q: use all, or some of %s", name, strings.Join(SetNames(), ","))
		}
		if rows := slices.DeleteFunc(slices.Clone(sets[name]), func(r Row) bool { return !re.MatchString(r.Name) }); len(rows) > 0 {
			chosen = append(chosen, Set{name, rows})
		}
	}
	if chosen == nil {
		return nil, fmt.Errorf("no row of %s matches %q", list, pattern)
	}
	return chosen, nil
}
